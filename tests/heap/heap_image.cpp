#include "tests/heap/heap_image.h"

#include "engine/heap/glibc/main_arena.h"
#include "engine/heap/heap_reader.h"
#include "engine/memory/linux/live_memory.h"
#include "engine/memory/module_files.h"
#include "engine/model/capture_builder.h"
#include "engine/os/streams.h"
#include "engine/report/reports/heap_report.h"
#include "engine/report/writers/writers.h"
#include "tests/heap/made_windows_heaps.h"
#include "tests/heap/runtimes.h"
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
    HeapSums sums;
    for (const Arena& arena : heap.arenas) {
        sums.add(arena.sums.pinned ? arena.sums : HeapSums());
    }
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
        for (const Range run : isPrivateData(region) || region.kind == Kind::Image ? resident.within(region.range)
                                                                                   : std::span<const Range>()) {
            const std::size_t first = bytes_.size();
            pieces_.push_back({run.intersection(region.range), first});
            bytes_ += memory.readWhilePresent(pieces_.back().range);
            for (std::size_t at = first; at < bytes_.size() && region.role != Role::Stack && isPrivateData(region);
                 at += wordSize_) {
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

HeapImage::HeapImage(CapturePtr capture, std::vector<DumpMemory::Piece> pieces, std::string bytes)
    : capture_(std::move(capture)), wordSize_(capture_->process().bits == 32 ? 4 : 8), pieces_(std::move(pieces)),
      bytes_(std::move(bytes)) {}

std::vector<HeapImage> HeapImage::ofOtherAllocators() {
    const Python python;
    const PythonOnJemalloc onJemalloc;
    const Jvm jvm("java", {"-XX:+UseG1GC"});
    std::vector<HeapImage> images{MadeWindowsHeaps::image(8), MadeWindowsHeaps::image(4), HeapImage(python.pid()),
                                  HeapImage(onJemalloc.pid()), HeapImage(jvm.pid())};
    for (HeapImage& image : images) {
        image.aimAtWhatIsRead();
    }
    return images;
}

// Short reads are of an allocator's own state, and long ones of its blocks.
void HeapImage::aimAtWhatIsRead() {
    isOfGlibc_ = false;
    words_ = {};
    const auto noteAndRead = [&](Bytes offset, std::size_t count) {
        for (Bytes at = alignUp(offset, wordSize_); at < offset + count && at + wordSize_ <= bytes_.size();
             at += wordSize_) {
            if (wordIn(&bytes_[at], wordSize_) != 0) {
                words_[count <= 64 ? 1 : 0].push_back(at);
            }
        }
        return bytes_.substr(offset, count);
    };
    const Heap heap = readFrom({bytes_.size(), noteAndRead}, capture_->pages() == nullptr, LeakCheck::No);
    require(std::ranges::any_of(
                heap.arenas,
                [&](const Arena& arena) { return heap.allocators[arena.allocator].name != AllocatorName::Glibc; }),
            "the sound image is read");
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
    return readFrom(ByteSource::viewing(bytes_), asDump, isOfGlibc_ ? LeakCheck::Yes : LeakCheck::No);
}

Heap HeapImage::readFrom(const ByteSource& bytes, bool asDump, LeakCheck leaks) const {
    const RangeSet swapped(swapped_);
    std::vector<DumpMemory::Piece> pieces;
    for (const auto& [range, offset] : pieces_) {
        const RangeSet kept = RangeSet({range}).without(swapped);
        for (const Range part : kept.ranges()) {
            pieces.push_back({part, offset + (part.start - range.start)});
        }
    }
    const DumpMemory memory(bytes, std::move(pieces));
    const ModuleFiles files(*capture_, [&](const Module& module) { return bytesOfFile(capture_->text(module.path)); });
    Progress progress;
    const CapturePtr capture = asDump ? withoutPages(*capture_) : capture_;
    const HeapTarget target = asDump ? dumpedTarget(*capture, memory, files, memory.held(), progress)
                                     : HeapTarget{*capture, memory, files, memory.held(), swapped, {}, progress};
    Heap heap = valueOf(readHeap(target, leaks));
    if (heap.isRead()) {
        checkSums(heap);
        std::ostringstream out;
        writeText(out,
                  valueOf(heapReport(valueOf(withHeap(capture, heap)), nullptr, {.leaks = heap.leaks.has_value()})));
    }
    return heap;
}

} // namespace fragscope::test
