#pragma once

#include "engine/import/linux/limits.h"
#include "engine/import/linux/stacks.h"
#include "engine/import/reading/readers.h"
#include "engine/import/reading/row_log.h"

namespace fragscope::formats {

struct LinuxRow {
    Mapping mapping;
    /// 0 in a dump.
    std::size_t line = 0;
    Counters counters;

    Range& range() { return mapping.range; }
    Range range() const { return mapping.range; }
};

/// What a dump or a text says of one Linux process, gathered in any order and then classified like a live scan.
/// No row is ever split, so each region is one that the user can find in the source.
class LinuxListing {
public:
    /// A name as the kernel writes it, or a bare file name.
    std::uint32_t backingFor(std::string_view name, std::uint64_t device = 0, std::uint64_t inode = 0);
    const Backing& backingOf(const LinuxRow& row) const { return maps_.backingOf(row.mapping); }

    LinuxRow& add(const Mapping& mapping, std::size_t line = 0);
    std::span<LinuxRow> rows() { return rows_; }
    /// Ignores a size that no system has.
    void setPageSize(std::optional<Bytes> size);

    /// Where the listing so far is whole and `next` goes back down, a second one starts: this finishes the first.
    void finishIfFollowedBy(Range next, Import& import);
    /// Adds the capture, if there was any row, and starts afresh.
    void finish(Import& import);

    /// Its width and limits are set only where they are stated.
    CaptureInfo info;
    std::optional<Processor> processor;
    std::vector<ThreadClue> threads;
    RowLog log;
    /// Where the source says nothing, so that a gap is not known to be free.
    std::vector<Range> unlisted;
    /// Totals that the source states, which show whether rows are missing.
    std::optional<std::uint64_t> statedCount;
    std::optional<Bytes> statedSize;
    /// A whole listing of this kind has a row named "[stack]".
    bool namesItsStack = true;
    /// The file ends inside the list, though its format has more after it.
    bool endsAbruptly = false;
    /// Only modules have names.
    bool namesModules = false;

private:
    void nameInitialStack();
    void warnIfIncomplete();
    void settleLimits(Import& import);

    std::vector<LinuxRow> rows_;
    ProcMaps maps_;
    BackingIndex backings_;
    bool hasStack_ = false;
};

} // namespace fragscope::formats
