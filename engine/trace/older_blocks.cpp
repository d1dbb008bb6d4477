#include "engine/trace/older_blocks.h"

#include "engine/analysis/usage/allocator_words.h"
#include "engine/base/units.h"
#include "engine/model/heap.h"
#include "engine/scan/scan.h"
#include "engine/store/database/trace_coding.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

// Memory that could not be read counts as one older block, since it is not known to be a hole.
void addBlocksOf(const Heap& heap, const HeapSpan& span, StackId stack, EventEncoder& encoder, OlderBlocks& older) {
    const Allocator& allocator = heap.allocatorOf(span);
    const Address handle = allocator.name == AllocatorName::NtHeap ? heap.arenas[span.arena].start : 0;
    // Linux merges neighbouring mappings, so only this tells the heap's memory from that beside it.
    if (handle == 0) {
        encoder.add({Action::Map, Call::Malloc, false, stack, 0, span.range.start, span.range.size()});
    }
    for (auto block = heap.blocks->at(span.range.start); !block.atEnd() && block->range.start < span.range.end;
         block.next()) {
        const Range range{block->range.start + (isLive(block->state) ? allocator.headerSize : 0), block->range.end};
        if (range.empty() ||
            (!isLive(block->state) && block->state != BlockState::Unread && block->state != BlockState::Undivided)) {
            continue;
        }
        encoder.add({Action::Allocate, handle == 0 ? Call::Malloc : Call::HeapAlloc, false, stack, 0, range.start,
                     range.size(), handle});
        older.live.allocate(range.start, range.size());
        if (encoder.bytes().size() >= mebibyte) {
            older.chunks.emplace_back(encoder.bytes());
            encoder.startChunk();
        }
    }
}

std::string noteOnOthers(const Heap& heap, AllocatorName traced) {
    for (std::size_t i = 0; i < heap.allocators.size(); ++i) {
        const AllocatorName name = heap.allocators[i].name;
        if (const Bytes held = heap.sumsOf(i).held;
            name != traced && held > heap.sums().held / 2 && held >= 4 * mebibyte) {
            return fmt::format(
                R"({} is held by {}, whose blocks a trace cannot see. "fragscope-cli heap PID" reads them.)",
                formatSize(held), wordsFor(name).name);
        }
    }
    return {};
}

} // namespace

Result<OlderBlocks> readOlderBlocks(Pid pid, bool isOfGlibc, StackId stack, Progress& progress) {
    return scanProcess({.pid = pid, .detail = Detail::Heap}, progress)
        .and_then([&](const CapturePtr& capture) -> Result<OlderBlocks> {
            const AllocatorName ofMalloc = isOfGlibc ? AllocatorName::Glibc : AllocatorName::Jemalloc;
            const AllocatorName name = capture->traits().hasSystemHeaps ? AllocatorName::NtHeap : ofMalloc;
            const HeapPtr heap = capture->heap();
            const Allocator* const allocator = heap ? heap->allocatorNamed(name) : nullptr;
            // glibc's heap is missing only if the program has not used it yet.
            if (!heap || (allocator ? allocator->depth == HeapDepth::Recognised : name != AllocatorName::Glibc)) {
                return fail(Cause::NotFound, "fragscope cannot read this heap.");
            }
            OlderBlocks older{.note = noteOnOthers(*heap, name)};
            EventEncoder encoder;
            for (const HeapSpan& span : heap->spans) {
                if (heap->allocatorOf(span).name == name) {
                    addBlocksOf(*heap, span, stack, encoder, older);
                }
            }
            older.chunks.emplace_back(encoder.bytes());
            return older;
        });
}

} // namespace fragscope
