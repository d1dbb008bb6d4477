#include "engine/scan/linux/page_map.h"

#include "engine/memory/linux/page_entry.h"

#include <sys/ioctl.h>

namespace fragscope {
namespace {

using namespace pagemap;

constexpr Bytes entriesPerRead = 8192;

// The PAGEMAP_SCAN definitions, copied from linux/fs.h, which has them only from Linux 6.7 on.
struct ScanArguments {
    std::uint64_t size = sizeof(ScanArguments);
    std::uint64_t flags = 0;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t walkEnd = 0;
    std::uint64_t runs = 0;
    std::uint64_t runCapacity = 0;
    std::uint64_t mostPages = 0;
    std::uint64_t inverted = 0;
    std::uint64_t allOf = 0;
    std::uint64_t anyOf = 0;
    std::uint64_t reported = 0;
};
struct ScannedRun {
    Range range;
    std::uint64_t categories = 0;
};
constexpr unsigned long pagemapScan = _IOWR('f', 16, ScanArguments);
constexpr std::uint64_t isFile = 1 << 2;
constexpr std::uint64_t isPresent = 1 << 3;
constexpr std::uint64_t isSwapped = 1 << 4;
constexpr std::uint64_t isZeroPage = 1 << 5;
constexpr std::uint64_t isHuge = 1 << 6;
constexpr std::uint64_t isGuardMarker = 1 << 8;
constexpr std::size_t runsPerScan = 4096;

const Counters& countersOf(const ProcMaps& maps, const Mapping& mapping) {
    return maps.counters[static_cast<std::size_t>(&mapping - maps.mappings.data())];
}

/// The private mappings with anonymous pages that are not this process's alone.
RangeSet sharedSinceFork(const ProcMaps& maps) {
    std::vector<Range> ranges;
    for (std::size_t i = 0; i < maps.counters.size(); ++i) {
        const Counters& counters = maps.counters[i];
        if (!maps.mappings[i].shared && counters.orZero(Counter::Anonymous) > counters.orZero(Counter::Private)) {
            ranges.push_back(maps.mappings[i].range);
        }
    }
    return RangeSet(std::move(ranges));
}

/// The parts of `range` in which smaps counted pages. Visiting a few empty mappings costs less than another call.
std::vector<Range> stretchesWithPages(const ProcMaps& maps, Range range) {
    constexpr std::size_t mostEmptyVisited = 16;
    std::vector<Range> stretches;
    std::size_t emptyCount = 0;
    for (const Mapping& mapping : overlapping<Mapping>(maps.mappings, range, &Mapping::range)) {
        const Counters& counters = countersOf(maps, mapping);
        if (counters.orZero(Counter::Resident) + counters.orZero(Counter::Swapped) == 0) {
            ++emptyCount;
            continue;
        }
        if (std::exchange(emptyCount, 0) > mostEmptyVisited || stretches.empty()) {
            stretches.push_back(mapping.range.intersection(range));
        }
        stretches.back().end = std::min(mapping.range.end, range.end);
    }
    return stretches;
}

/// Calls `visit` for each run that the kernel finds. Returns false if it has no PAGEMAP_SCAN, or refuses.
template <typename Visitor>
bool scanFor(ScanArguments arguments, int file, std::span<const Range> ranges, const Progress& progress,
             const Visitor& visit) {
    std::vector<ScannedRun> runs(ranges.empty() ? 0 : runsPerScan);
    arguments.runs = reinterpret_cast<std::uintptr_t>(runs.data());
    arguments.runCapacity = runs.size();
    for (const Range range : ranges) {
        arguments.end = range.end;
        for (arguments.start = range.start; arguments.start < range.end && !progress.cancelled();
             arguments.start = arguments.walkEnd) {
            const int count = ::ioctl(file, pagemapScan, &arguments);
            if (count < 0 || arguments.walkEnd <= arguments.start) {
                return false;
            }
            std::ranges::for_each(std::span(runs).first(static_cast<std::size_t>(count)), visit);
        }
    }
    return true;
}

/// Adds the run only where smaps counted swap, because guard markers and pages in transit also read as swapped.
void addSwapped(PageSet& pages, const ProcMaps& maps, const PageRun& run) {
    for (const Mapping& mapping : overlapping<Mapping>(maps.mappings, run.range, &Mapping::range)) {
        if (countersOf(maps, mapping).orZero(Counter::Swapped) > 0) {
            pages.add({run.range.intersection(mapping.range), run.state});
        }
    }
}

} // namespace

PageMap::PageMap(const ProcDir& task, Bytes pageSize) : file_(task.open("pagemap")), pageSize_(pageSize) {}

template <typename Visitor>
void PageMap::visitEntries(Range range, const Visitor& visit) const {
    const Bytes endPage = range.end / pageSize_;
    std::vector<Entry> entries;
    for (Bytes page = range.start / pageSize_; file_ && page < endPage; page += entries.size()) {
        entries.assign(std::min(entriesPerRead - page % entriesPerRead, endPage - page), 0);
        if (file_->readAt(page * sizeof(Entry), std::as_writable_bytes(std::span(entries))).value_or(0) == 0 ||
            !visit(page * pageSize_, std::span<const Entry>(entries))) {
            return;
        }
    }
}

PageCounts PageMap::countPages(Range range) const {
    PageCounts counts;
    visitEntries(range, [&](Address, std::span<const Entry> entries) {
        for (const Entry entry : entries) {
            counts.resident += (entry & presentBit) != 0 ? pageSize_ : 0;
            counts.exclusive += (entry & presentBit) != 0 && (entry & exclusiveBit) != 0 ? pageSize_ : 0;
            counts.swapped += (entry & swappedBit) != 0 ? pageSize_ : 0;
        }
        return true;
    });
    return counts;
}

PageSet PageMap::readPages(const ProcMaps& maps, Range range, const Progress& progress) const {
    if (auto scanned = scanRuns(maps, range, progress)) {
        return std::move(*scanned);
    }
    PageSet pages;
    for (const Mapping& mapping : overlapping<Mapping>(maps.mappings, range, &Mapping::range)) {
        readEntriesOf(mapping, countersOf(maps, mapping), pages, progress);
    }
    return pages;
}

// Reading untouched memory maps the kernel's shared zero page. It costs nothing, so it is not counted as resident.
std::optional<PageSet> PageMap::scanRuns(const ProcMaps& maps, Range range, const Progress& progress) const {
    PageSet pages;
    const RangeSet inherited = sharedSinceFork(maps);
    const auto add = [&](const ScannedRun& run) {
        const auto [where, categories] = run;
        const bool huge = (categories & isHuge) != 0;
        if ((categories & isPresent) == 0) {
            addSwapped(pages, maps, {where, {.swapped = true}});
        } else if ((categories & isFile) == 0 && !inherited.within(where).empty()) {
            addInherited(pages, {where, {.resident = true, .huge = huge}});
        } else {
            pages.add({where, {.resident = true, .shareable = (categories & isFile) != 0, .huge = huge}});
        }
    };
    const ScanArguments wanted{.inverted = isZeroPage,
                               .allOf = isZeroPage,
                               .anyOf = isPresent | isSwapped,
                               .reported = isPresent | isSwapped | isFile | isHuge};
    return file_ && scanFor(wanted, file_->get(), stretchesWithPages(maps, range), progress, add)
               ? std::optional(std::move(pages))
               : std::nullopt;
}

RangeSet PageMap::guardMarkersIn(const RangeSet& ranges) const {
    std::vector<Range> markers;
    const auto add = [&](const ScannedRun& run) { markers.push_back(run.range); };
    const ScanArguments wanted{.allOf = isGuardMarker, .reported = isGuardMarker};
    return file_ && scanFor(wanted, file_->get(), ranges.ranges(), Progress(), add) ? RangeSet(std::move(markers))
                                                                                    : RangeSet();
}

// The scan does not say whether an anonymous page is shared, but its entry does.
void PageMap::addInherited(PageSet& pages, const PageRun& run) const {
    visitEntries(run.range, [&](Address address, std::span<const Entry> entries) {
        for (PageState state = run.state; const Entry entry : entries) {
            state.shareable = (entry & exclusiveBit) == 0;
            pages.add({{address, address + pageSize_}, state});
            address += pageSize_;
        }
        return true;
    });
}

// Reading an entry costs the same for an absent page, so this stops once it has found all the pages that smaps counted.
// Entries do not distinguish the zero page from a page shared since a fork, and do not mark huge pages. The counters
// settle both, approximately.
void PageMap::readEntriesOf(const Mapping& mapping, const Counters& counters, PageSet& pages,
                            const Progress& progress) const {
    const Bytes expected = counters.orZero(Counter::Resident) + counters.orZero(Counter::Swapped);
    const bool mayShareSinceFork = counters.orZero(Counter::Shared) > 0;
    const bool hasSwap = counters.orZero(Counter::Swapped) > 0;
    const std::size_t pagesPerHugePage = pageSize_ / sizeof(Entry);
    const auto isResident = [=](Entry entry) {
        return (entry & presentBit) != 0 && (mayShareSinceFork || (entry & (exclusiveBit | fileOrSharedBit)) != 0);
    };
    Bytes found = 0;
    Bytes hugeLeft = counters.orZero(Counter::Huge);
    visitEntries(expected == 0 ? Range{} : mapping.range, [&](Address start, std::span<const Entry> entries) {
        std::size_t hugeUpTo = 0;
        for (std::size_t i = 0; i < entries.size(); ++i) {
            const Address address = start + i * pageSize_;
            if (hugeLeft > 0 && address / pageSize_ % pagesPerHugePage == 0 && i + pagesPerHugePage <= entries.size() &&
                std::ranges::all_of(entries.subspan(i, pagesPerHugePage), isResident)) {
                hugeUpTo = i + pagesPerHugePage;
                hugeLeft -= std::min(hugeLeft, pagesPerHugePage * pageSize_);
            }
            const bool resident = isResident(entries[i]);
            if (resident || (hasSwap && (entries[i] & swappedBit) != 0)) {
                const bool shareable = resident && (entries[i] & (fileOrSharedBit | exclusiveBit)) != exclusiveBit;
                pages.add({{address, address + pageSize_}, {resident, !resident, shareable, i < hugeUpTo}});
                found += pageSize_;
            }
        }
        return found < expected && !progress.cancelled();
    });
}

} // namespace fragscope
