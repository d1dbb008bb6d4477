#pragma once

#include "engine/base/progress.h"
#include "engine/import/linux/capture.h"
#include "engine/os/linux/proc_dir.h"

namespace fragscope {

/// A task's /proc/PID/pagemap. Reading it pages nothing in. What cannot be read counts as absent.
class PageMap {
public:
    PageMap(const ProcDir& task, Bytes pageSize);

    bool isOpen() const { return file_.has_value(); }

    PageCounts countPages(Range range) const;

    /// The pages of those mappings that lie in `range`. `maps` must have counters, which settle what the kernel's
    /// bits leave open. It uses PAGEMAP_SCAN where the kernel has it (6.7), and else reads an entry for each page.
    PageSet readPages(const ProcMaps& maps, Range range, const Progress& progress) const;

private:
    std::optional<PageSet> scanRuns(const ProcMaps& maps, Range range, const Progress& progress) const;
    void readEntriesOf(const Mapping& mapping, const Counters& counters, PageSet& pages,
                       const Progress& progress) const;
    /// Calls `visit(address, entries)` for one stretch after another, until it returns false.
    template <typename Visitor>
    void visitEntries(Range range, const Visitor& visit) const;

    OrErrno<FileDescriptor> file_;
    Bytes pageSize_;
};

} // namespace fragscope
