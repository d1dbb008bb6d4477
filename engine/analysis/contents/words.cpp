#include "engine/analysis/contents/words.h"

#include "engine/base/byte_view.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

std::string withOffset(std::string_view name, Bytes offset) {
    return offset == 0 ? std::string(name) : fmt::format("{}+{:#x}", name, offset);
}

std::optional<Pointee> heapBlockAt(const Heap* heap, Address address) {
    const HeapSpan* const span = heap && heap->blocks ? heap->spanAt(address) : nullptr;
    if (span == nullptr) {
        return std::nullopt;
    }
    const Block block = *heap->blocks->at(address);
    const std::string size = formatSize(block.range.size());
    if (!isLive(block.state)) {
        const bool isFreed = block.state == BlockState::Free || block.state == BlockState::Cached;
        return isFreed ? std::optional(Pointee{fmt::format("Freed block ({})", size), block.range}) : std::nullopt;
    }
    const BlockKind& kind = heap->kinds[block.kind];
    return Pointee{withOffset(fmt::format("{} ({})", kind.basis == KindBasis::Size ? "Heap block" : nameOf(kind), size),
                              remainderOf(address, block.range.start + heap->allocatorOf(*span).headerSize)),
                   block.range};
}

Bytes wordSizeOf(const Capture& capture) {
    return capture.process().bits == 32 ? 4 : 8;
}

/// Adds up to `most` words from the start of `rest`, or else the absent bytes there.
void addWords(const Capture& capture, const ProcessMemory& memory, Range rest, std::size_t most,
              std::vector<MemoryWord>& words) {
    const Bytes width = wordSizeOf(capture);
    const Address at = rest.start;
    const Region& region = capture.regionHolding(at);
    const bool mayBeThere = region.state == State::Committed;
    const std::string bytes = mayBeThere ? memory.readWhilePresent(rest.intersection({at, at + most * width})) : "";
    for (std::size_t offset = 0; offset < bytes.size(); offset += width) {
        words.push_back({{at + offset, at + offset + width},
                         bytes.substr(offset, width),
                         littleEndianAt(bytes, offset, width).value_or(0)});
    }
    if (bytes.empty()) {
        if (words.empty() || !words.back().bytes.empty() || words.back().range.end != at) {
            words.push_back({{at, at}});
        }
        const Address next = mayBeThere ? memory.endOfAbsence(at) : region.range.end;
        words.back().range.end = next > at ? std::min(next, rest.end) : rest.end;
    }
}

} // namespace

std::optional<Pointee> pointeeOf(const Capture& capture, const Heap* heap, Address address) {
    const Region& region = capture.regionHolding(address);
    if (!region.range.contains(address) || !region.isUsed()) {
        return std::nullopt;
    }
    if (auto block = heapBlockAt(heap, address)) {
        return block;
    }
    return Pointee{withOffset(blockName(capture, region), address - capture.wholeAt(address).start), region.range};
}

MemoryExcerpt readWords(const Capture& capture, const Heap* heap, const ProcessMemory& memory, const RangeSet& ranges,
                        Address from, std::size_t mostWords, const Progress& progress) {
    const Bytes width = wordSizeOf(capture);
    MemoryExcerpt excerpt;
    std::vector<MemoryWord>& words = excerpt.words;
    for (const Range range : ranges.within({from, UINT64_MAX})) {
        const Address end = alignUp(range.end, width);
        Address at = alignDown(std::max(range.start, from), width);
        for (; at < end && words.size() < mostWords && !progress.cancelled(); at = words.back().range.end) {
            addWords(capture, memory, {at, end}, mostWords - words.size(), words);
        }
        if (at < end) {
            excerpt.next = at;
            break;
        }
    }
    for (MemoryWord& word : words) {
        word.pointee = word.bytes.empty() ? std::nullopt : pointeeOf(capture, heap, word.value);
    }
    return excerpt;
}

} // namespace fragscope
