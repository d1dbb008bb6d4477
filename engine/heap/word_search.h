#pragma once

#include "engine/heap/heap_target.h"
#include "engine/heap/memory_window.h"

namespace fragscope {

/// Goes through the readable 64-bit words of `range`, a page at a time, while `visit(start, words)` returns true.
template <typename Visitor>
void searchWords(const HeapTarget& target, MemoryWindow& window, Range range, const Visitor& visit) {
    std::array<std::uint64_t, heapPageSize / 8> words{};
    for (const Range run : target.readable.within(range)) {
        const Range part = run.intersection(range);
        for (Address at = part.start; at < part.end; at = alignUp(at + 1, heapPageSize)) {
            const Range page{at, std::min(alignUp(at + 1, heapPageSize), part.end)};
            if (!window.show(page, part.end)) {
                continue;
            }
            std::memcpy(words.data(), window.bytesAt(at), page.size());
            if (!visit(at, std::span<const std::uint64_t>(words).first(page.size() / 8)) ||
                target.progress.cancelled()) {
                return;
            }
        }
    }
}

} // namespace fragscope
