#pragma once

#include "engine/import/linux/images.h"
#include "engine/import/linux/limits.h"
#include "engine/import/linux/stacks.h"
#include "engine/import/reading/address_space.h"
#include "engine/import/reading/readers.h"
#include "engine/import/reading/row_log.h"

#include <deque>

namespace fragscope::formats {

struct LinuxRow {
    Mapping mapping;
    /// The row's line number in a listing, or 0 for a row from a dump.
    std::uint32_t line = 0;
    /// See LinuxListing::countersOf(). Most listings have no counters, which would triple the size of a row.
    std::uint32_t counters = 0;

    Range& range() { return mapping.range; }
    Range range() const { return mapping.range; }
};

/// Collects what a dump or listing says about one Linux process, in any order, and then classifies it like a live scan.
/// No row is ever split, so the user can find each region in the source.
class LinuxListing {
public:
    /// Returns the index of a backing. `name` is either as the kernel writes it, or a bare file name.
    std::uint32_t backingFor(std::string_view name, std::uint64_t device = 0, std::uint64_t inode = 0);
    const Backing& backingOf(const LinuxRow& row) const { return maps_.backingOf(row.mapping); }

    LinuxRow& add(const Mapping& mapping, std::size_t line = 0);
    /// Makes room for them at the first call for a row.
    Counters& countersOf(LinuxRow& row);
    std::span<LinuxRow> rows() { return rows_; }
    /// Ignores a size that no system has.
    void setPageSize(std::optional<Bytes> size);

    /// Finishes this listing if it is complete and `next` lies below its last row, as a second listing then starts.
    void finishIfFollowedBy(Range next, Import& import);
    /// Adds the capture to the import, if there are any rows, and resets this listing.
    void finish(Import& import);

    /// Readers set the bitness and the limits only if the source states them.
    CaptureInfo info;
    std::optional<Processor> processor;
    std::vector<ThreadClue> threads;
    /// Set if the source has build ids.
    std::function<std::string(const FoundImage&)> buildIdOf;
    /// Set if the source holds the bytes of the process.
    const ProcessMemory* memory = nullptr;
    RowLog log;
    /// Ranges that the source says nothing about. A gap in them is not known to be free.
    std::vector<Range> unlisted;
    std::vector<StatedName> names;
    /// Mappings that the source describes apart from its list. They are added where the list has left them out.
    std::vector<Mapping> described;
    /// Totals that the source states, which show whether rows are missing.
    std::optional<std::uint64_t> statedCount;
    std::optional<Bytes> statedSize;
    /// True if a complete listing in this format has a row named "[stack]".
    bool namesItsStack = true;
    /// True if the file ends inside the list of regions, although its format has more after the list.
    bool endsAbruptly = false;
    /// True if the source names only modules, so every named file is an image.
    bool namesModules = false;

private:
    void nameInitialStack();
    void dropGarbledRows();
    std::optional<std::string> signOfAnExcerpt() const;
    void judgeWholeness();
    void addDescribedMappings();
    void moveRowsToMaps();
    void reset();
    void settleLimits(Import& import);

    std::vector<LinuxRow> rows_;
    /// The first entry stands for the rows that have none.
    std::deque<Counters> counters_ = std::deque<Counters>(1);
    ProcMaps maps_;
    BackingIndex backings_;
    bool hasStack_ = false;
};

} // namespace fragscope::formats
