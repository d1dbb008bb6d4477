#include "tests/heap/heap_image.h"

#include "engine/heap/glibc/main_arena.h"
#include "engine/heap/heap_reader.h"
#include "engine/memory/linux/live_memory.h"
#include "engine/model/capture_builder.h"
#include "engine/report/reports/heap_report.h"
#include "engine/report/writers/writers.h"
#include "tests/heap/shaped_heap.h"
#include "tests/support/captures.h"
#include "tests/support/target.h"

#include <sstream>

namespace fragscope::test {
namespace {

void require(bool holds, const char* what) {
    if (!holds) {
        throw std::logic_error(what);
    }
}

void checkSums(const Heap& heap) {
    Bytes inPages = 0;
    Address end = 0;
    for (const HeapRun& run : heap.runs) {
        require(std::exchange(end, run.range().end) <= run.start && run.live <= heapPageSize, "the runs are in order");
        inPages += Bytes{run.live} * run.pageCount;
    }
    Bytes inSpans = 0;
    end = 0;
    for (const HeapSpan& span : heap.spans) {
        require(std::exchange(end, span.range.end) <= span.range.start, "the spans are in order");
        inSpans += span.range.size();
    }
    Bytes inBlocks = 0;
    Bytes free = 0;
    for (auto block = heap.blocks->begin(); !block.atEnd(); block.next()) {
        inBlocks += block->state == BlockState::Outside ? 0 : block->range.size();
        free += block->state == BlockState::Free || block->state == BlockState::Cached ? block->range.size() : 0;
    }
    const HeapSums sums = heap.sums();
    require(inBlocks == inSpans && inSpans <= sums.held, "the blocks fill the spans");
    require(inPages == sums.live && free == sums.free(), "the sums are those of the pages and blocks");
    require(sums.freeInRam() <= sums.free(), "only free memory is returnable or pinned");
}

CapturePtr withoutPages(const Capture& capture) {
    CaptureBuilder builder(capture.info(), capture);
    for (const Region& region : capture.regions()) {
        builder.add(region);
    }
    return valueOf(std::move(builder).finish());
}

} // namespace

HeapImage::HeapImage(Pid pid)
    : capture_(scanned(pid, Detail::Pages)), wordSize_(capture_->process().bits == 32 ? 4 : 8) {
    const LiveMemory memory = LiveMemory::open(ProcDir::root().value().folder(std::to_string(pid)).value()).value();
    const RangeSet resident = capture_->pages()->resident();
    for (const Region& region : capture_->regions()) {
        for (const Range run : isPrivateData(region) ? resident.within(region.range) : std::span<const Range>()) {
            const std::size_t first = bytes_.size();
            pieces_.push_back({run.intersection(region.range), first});
            bytes_ += memory.readWhilePresent(pieces_.back().range);
            for (std::size_t at = first; at < bytes_.size() && region.role != Role::Stack; at += wordSize_) {
                // The child fills its blocks with this byte.
                if (wordIn(&bytes_[at], wordSize_) != 0 && bytes_[at + 2] != '\x81') {
                    words_[glibc::isCLibrary(*capture_, region) ? 0 : 1].push_back(at);
                }
            }
        }
    }
}

HeapImage HeapImage::ofVariedHeap(int bits) {
    ShapedHeap child(fmt::format("heap-shapes{}", bits), {"setarch", "-R"});
    for (const char* const command : {"scatter 600 8 60 3 1", "sbrk 5000", "scatter 12 100 20000 2 1",
                                      "threads 2 200 8 300 2 1", "untouched 1000000", "aligned 4096 5000"}) {
        child.ask(command);
    }
    return HeapImage(child.pid());
}

void HeapImage::damage(std::uint64_t which, std::uint64_t how, std::uint64_t value) {
    const std::vector<std::size_t>& words = words_[which % 4 == 0 ? 0 : 1];
    char* const place = &bytes_[words[which / 4 % words.size()]];
    const std::uint64_t old = wordIn(place, wordSize_);
    const std::array choices{value,
                             std::uint64_t{0},
                             old ^ std::uint64_t{1} << value % (8 * wordSize_),
                             old + 8 * (value % 64) - 256,
                             value % 4096,
                             0 - value % 4096,
                             wordIn(&bytes_[words[value % words.size()]], wordSize_),
                             pieces_[value % pieces_.size()].range.start + value / 256 % 512 * 8};
    std::memcpy(place, &choices[how % choices.size()], wordSize_);
}

Heap HeapImage::read(bool asDump) const {
    const RangeSet swapped(swapped_);
    std::vector<DumpMemory::Piece> pieces;
    for (const auto& [range, offset] : pieces_) {
        const RangeSet kept = RangeSet({range}).without(swapped);
        for (const Range part : kept.ranges()) {
            pieces.push_back({part, offset + (part.start - range.start)});
        }
    }
    const DumpMemory memory(ByteSource::viewing(bytes_), std::move(pieces));
    const DumpMemory noFiles;
    Progress progress;
    const CapturePtr capture = asDump ? withoutPages(*capture_) : capture_;
    const HeapTarget target = asDump ? dumpedTarget(*capture, memory, noFiles, memory.held(), progress)
                                     : HeapTarget{*capture, memory, noFiles, memory.held(), swapped, {}, progress};
    Heap heap = valueOf(readHeap(target, LeakCheck::Yes));
    if (heap.isRead()) {
        checkSums(heap);
        std::ostringstream out;
        writeText(out, valueOf(heapReport(valueOf(withHeap(capture, heap)), nullptr, {.leaks = true})));
    }
    return heap;
}

} // namespace fragscope::test
