#pragma once

#include "engine/base/timestamp.h"
#include "engine/model/counters.h"
#include "engine/model/label.h"
#include "engine/model/limits.h"
#include "engine/model/memory_facts.h"
#include "engine/model/page_set.h"
#include "engine/model/process.h"
#include "engine/model/region.h"
#include "engine/model/statements.h"
#include "engine/model/warning.h"

#include <memory>

namespace fragscope {

/// How much a capture holds. For a live process each level includes the one before. A dump can have a heap alone.
enum class Detail : std::uint8_t { Layout, Counters, Pages, Heap };

template <>
inline constexpr std::array<const char*, 4> enumNames<Detail>{"layout", "counters", "pages", "heap"};

/// A loaded program or library, from its headers to the end of its zero-filled data.
struct Module {
    Range range;
    StringId path = StringId::None;
    /// The base that the file asks for, and whether it asks for a random base instead. Only Windows images have these.
    std::optional<Address> preferredBase;
    std::optional<bool> aslr;
    StringId version = StringId::None;
    StringId company = StringId::None;
    StringId description = StringId::None;
    /// Identifies the very build of the file: an ELF build id, or a PDB's signature and age, in hexadecimal.
    StringId buildId = StringId::None;
    /// The file is in one of the system's own folders.
    bool isSystem = false;

    friend bool operator==(const Module&, const Module&) = default;
};

/// Everything about a capture except its memory layout.
struct CaptureInfo {
    Process process;
    std::optional<Timestamp> time;
    Limits limits;
    Usage usage;
    std::vector<Warning> warnings;
    /// Identifies the initial stack on Windows, where that stack has no name.
    std::optional<std::uint32_t> firstThreadId;
    std::optional<StatedFailure> failure;
    /// Ranges that the source lists above the ceiling, such as [vsyscall]. They are the kernel's, and are not counted.
    std::vector<Range> kernelRanges;
    MemoryFacts memory;
    Readings<HostFigure> host;
    std::optional<StatedSummary> statedSummary;

    void warn(WarningCode code, const std::string& text) { warnings.emplace_back(code, text); }

    friend bool operator==(const CaptureInfo&, const CaptureInfo&) = default;
};

struct Heap;
using HeapPtr = std::shared_ptr<const Heap>;

/// Indexes into a capture's regions, from `first` up to, and not including, `last`.
struct RegionSpan {
    std::size_t first = 0;
    std::size_t last = 0;

    std::size_t size() const { return last - first; }
};

/// One address space at one moment. Made by CaptureBuilder, then immutable and safe to share between threads.
class Capture {
public:
    const CaptureInfo& info() const { return info_; }
    const Process& process() const { return info_.process; }
    const Limits& limits() const { return info_.limits; }
    const OsTraits& traits() const { return traitsOf(info_.process.os); }
    Detail detail() const;

    /// Sorted, never empty, and tiling limits().space() exactly. No two free regions touch.
    const std::vector<Region>& regions() const { return regions_; }
    /// Sorted by address. Modules do not overlap.
    const std::vector<Module>& modules() const { return modules_; }
    const std::string& text(StringId id) const { return strings_[indexOf(id)]; }
    LabelMeaning meaningOf(StringId label) const {
        return indexOf(label) < meanings_.size() ? meanings_[indexOf(label)] : LabelMeaning();
    }
    std::size_t stringCount() const { return strings_.size(); }

    Counters counters(std::size_t region) const {
        return hasCounters() ? counters_[counterIndexes_[region]] : Counters();
    }
    std::optional<Bytes> counter(std::size_t region, Counter which) const {
        return hasCounters() ? counters_[counterIndexes_[region]][which] : std::nullopt;
    }

    bool hasCounters() const { return !counters_.empty(); }

    /// Null below Detail::Heap.
    const HeapPtr& heap() const { return heap_; }

    /// Null below Detail::Pages. All the pages lie in used regions.
    const PageSet* pages() const { return pages_ ? &*pages_ : nullptr; }

    /// The region that holds `address`; the last one for an address past the ceiling.
    std::size_t regionAt(Address address) const;
    const Region& regionHolding(Address address) const { return regions_[regionAt(address)]; }
    RegionSpan regionsIn(Range range) const;
    /// The run of regions that were allocated together with this one. A free region stands alone.
    RegionSpan allocationOf(std::size_t region) const;
    Range rangeOf(RegionSpan span) const {
        return {regions_[span.first].range.start, regions_[span.last - 1].range.end};
    }
    Range allocationAt(Address address) const { return rangeOf(allocationOf(regionAt(address))); }
    const Module* moduleAt(Address address) const;
    /// The module that holds `address`, or else the allocation.
    Range wholeAt(Address address) const;

private:
    friend class CaptureBuilder;
    Capture() = default;

    CaptureInfo info_;
    std::vector<Region> regions_;
    /// Both are empty without counters. Free regions share the first entry, and a run of like regions shares another.
    std::vector<Counters> counters_;
    std::vector<std::uint32_t> counterIndexes_;
    std::optional<PageSet> pages_;
    HeapPtr heap_;
    std::vector<Module> modules_;
    std::vector<std::string> strings_;
    /// Indexed by StringId. It ends at the last string that has a meaning.
    std::vector<LabelMeaning> meanings_;
};

using CapturePtr = std::shared_ptr<const Capture>;

/// The title is kept outside the capture, so that renaming copies nothing.
struct TitledCapture {
    CapturePtr capture;
    std::string title;
};

} // namespace fragscope
