#include "engine/heap/heap_reader.h"

#include "engine/heap/glibc/glibc_reader.h"
#include "engine/heap/memory_window.h"
#include "engine/heap/nt/nt_reader.h"
#include "engine/heap/nt/segment_heap.h"
#include "engine/heap/runtimes.h"
#include "engine/model/capture_builder.h"

namespace fragscope {
namespace {

/// Searching this much memory, or this many blocks, or making this many reads, takes about a second.
constexpr Bytes cheapToSearch = gibibyte;
constexpr std::size_t cheapBlockCount = 2'000'000;
constexpr std::size_t cheapReadCount = 300'000;

bool wantsLeaks(LeakCheck leaks, const HeapTarget& target, const BlockTable& blocks) {
    return leaks == LeakCheck::Yes ||
           (leaks == LeakCheck::IfCheap && target.readable.size() <= cheapToSearch && blocks.size() <= cheapBlockCount);
}

/// The whole pages of `range` that hold only zeros, or are not in the dump.
void addBlankPages(const HeapTarget& target, MemoryWindow& window, Range range, std::vector<Range>& blank) {
    static const std::array<char, heapPageSize> zeros{};
    range = {alignUp(range.start, heapPageSize), alignDown(range.end, heapPageSize)};
    for (const Range readable : target.readable.within(range)) {
        const Range part = readable.intersection(range);
        for (Address page = alignUp(part.start, heapPageSize); page < part.end && !target.progress.cancelled();
             page += heapPageSize) {
            if (!window.show({page, page + heapPageSize}, part.end)) {
                break;
            }
            if (std::memcmp(window.bytesAt(page), zeros.data(), zeros.size()) != 0) {
                continue;
            }
            if (blank.empty() || blank.back().end != page) {
                blank.push_back({page, page});
            }
            blank.back().end += heapPageSize;
        }
    }
}

/// A dump does not say which pages were in RAM. A free page of zeros was most likely never touched, or given back.
RangeSet likelyResident(const HeapTarget& target, const BlockTable& blocks) {
    MemoryWindow window(target.memory);
    std::vector<Range> blank;
    for (auto cursor = blocks.begin(); !cursor.atEnd(); cursor.next()) {
        if (cursor->state == BlockState::Free && cursor->range.size() >= heapPageSize) {
            addBlankPages(target, window, cursor->range, blank);
        }
    }
    return target.readable.without(RangeSet(std::move(blank)));
}

/// Only glibc's heap is searched for leaks. The others' memory counts as roots.
std::optional<AllocatorReading> readGlibc(const HeapTarget& target, LeakCheck leaks, const Heap* earlier) {
    std::optional<AllocatorReading> reading = glibc::read(target);
    // Without an earlier search, there is nothing to confirm a later one with.
    if (reading && reading->heap.isRead() && wantsLeaks(leaks, target, reading->blocks) &&
        (earlier == nullptr || earlier->leaks)) {
        reading->heap.leaks =
            markLeaks(reading->blocks, target, reading->pointers, earlier ? earlier->blocks.get() : nullptr,
                      leaks == LeakCheck::Yes ? unlimited : cheapReadCount);
    }
    return reading;
}

std::vector<AllocatorReading> readAllocators(const HeapTarget& target, LeakCheck leaks, const Heap* earlier) {
    std::vector<AllocatorReading> readings;
    const auto add = [&](std::optional<AllocatorReading> reading) {
        if (reading) {
            readings.push_back(std::move(*reading));
        }
    };
    add(readGlibc(target, leaks, earlier));
    if (target.capture.traits().hasSystemHeaps) {
        add(nt::read(target));
        add(nt::readSegmentHeaps(target));
    }
    std::ranges::move(readRuntimes(target), std::back_inserter(readings));
    return readings;
}

} // namespace

Result<Heap> readHeap(const HeapTarget& target, LeakCheck leaks, const Heap* earlier) {
    std::vector<AllocatorReading> readings = readAllocators(target, leaks, earlier);
    if (target.progress.cancelled()) {
        return failCancelled();
    }
    AllocatorReading reading = readings.empty() ? AllocatorReading() : merged(std::move(readings));
    Heap& heap = reading.heap;
    if (!heap.isRead()) {
        return std::move(heap);
    }
    heap.blocks = std::make_shared<const BlockTable>(std::move(reading.blocks));
    heap.isEstimate = target.capture.pages() == nullptr;
    const RangeSet resident = heap.isEstimate ? likelyResident(target, *heap.blocks) : target.readable;
    tally(heap, &resident, reading.returns);
    for (Arena& arena : heap.arenas) {
        arena.sums.resident = heap.isEstimate ? std::nullopt : arena.sums.resident;
    }
    return target.progress.cancelled() ? failCancelled() : Result<Heap>(std::move(heap));
}

Result<CapturePtr> withHeap(CapturePtr capture, Heap heap) {
    CaptureBuilder builder(std::move(capture));
    builder.setHeap(std::make_shared<const Heap>(std::move(heap)));
    return std::move(builder).finish();
}

} // namespace fragscope
