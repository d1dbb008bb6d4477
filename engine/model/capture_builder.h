#pragma once

#include "engine/base/result.h"
#include "engine/model/capture.h"

#include <unordered_map>

namespace fragscope {

/// The one way to make a Capture, and so the one place that checks its invariants.
class CaptureBuilder {
public:
    explicit CaptureBuilder(CaptureInfo info);
    /// Starts with the modules and strings of `original`, but none of its regions. The strings keep their ids.
    CaptureBuilder(CaptureInfo info, const Capture& original);
    /// Starts from a finished capture, to add names or pages. It is copied unless this is the last pointer to it.
    explicit CaptureBuilder(CapturePtr&& original);

    StringId intern(std::string_view text);
    StringId internLabel(std::string_view text, LabelKind kind, std::string_view subject = {});
    /// Interns the label of a stack. `threadName` may be empty.
    StringId internStack(std::string_view text, std::string_view threadName) {
        return threadName.empty() ? intern(text) : internLabel(text, LabelKind::NamedStack, threadName);
    }
    std::span<const Region> regions() const { return capture_.regions_; }

    void reserve(std::size_t regions, Detail detail);

    /// Regions come in address order. The space between them is free.
    void add(const Region& region, const Counters& counters = {});
    /// Modules come in address order.
    void add(const Module& module);

    /// Copies the role, label, evidence and allocation base of `named` to a used region.
    void rename(std::size_t region, const Region& named);
    /// Makes the free space in these ranges unknown. Only for a builder that started from a finished capture.
    void markUnknown(const RangeSet& unknown);

    /// Pages outside the used regions are dropped, since a running process's pages are read a moment after its regions.
    void setPages(PageSet pages) { capture_.pages_ = std::move(pages); }
    void setWorkers(std::vector<Worker> workers) { capture_.info_.memory.workers = std::move(workers); }
    void setHeap(HeapPtr heap) { capture_.heap_ = std::move(heap); }

    /// Fails, naming the first fault, if anything overlapped, was empty or lay outside the address space.
    Result<CapturePtr> finish() &&;

private:
    bool accepts(std::string_view what, Range range, Address previousEnd);
    void addCounters(Counters counters, Bytes regionSize);
    void freeUpTo(Address address);
    PageSet pagesInUse(const PageSet& pages) const;
    Address end() const;

    Capture capture_;
    std::unordered_map<std::string, StringId> ids_;
    std::string fault_;
};

} // namespace fragscope
