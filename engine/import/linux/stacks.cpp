#include "engine/import/linux/stacks.h"

namespace fragscope {
namespace {

/// A larger reserved mapping below a stack is not taken for its guard.
constexpr Bytes largestGuard = 256 * kibibyte;
/// How far a control block extends past the address in ThreadClue::controlBlock.
constexpr Bytes controlBlockSize = kibibyte;
/// Thread-local storage lies above the control block on some processors.
constexpr Bytes largestStorageAbove = 16 * kibibyte;

Range guardBelow(const ProcMaps& maps, Address start) {
    const Mapping* const below = maps.mappingAt(start - 1);
    const bool isGuard = below != nullptr && below->isNameless() && !below->protection.accessible() &&
                         below->range.size() <= largestGuard;
    return isGuard ? below->range : Range{};
}

const Mapping* writableMappingAt(const ProcMaps& maps, std::optional<Address> address) {
    const Mapping* const mapping = address ? maps.mappingAt(*address) : nullptr;
    if (!mapping || !mapping->protection.write) {
        return nullptr;
    }
    // Android and newer glibc name their stacks.
    const std::string& name = maps.backingOf(*mapping).name;
    return name.empty() || (name.starts_with("[anon:") && name.find("stack") != std::string::npos) ? mapping : nullptr;
}

std::optional<FoundStack> stackOf(const ProcMaps& maps, const ThreadClue& clue, Bytes pageSize) {
    if (const Mapping* const mapping = writableMappingAt(maps, clue.controlBlock); mapping && clue.controlBlock) {
        const Address top = alignUp(*clue.controlBlock + controlBlockSize, pageSize);
        const Address end = top + largestStorageAbove < mapping->range.end ? top : mapping->range.end;
        return FoundStack{clue.threadId, {mapping->range.start, end}, guardBelow(maps, mapping->range.start)};
    }
    // A stack pointer alone may point to a coroutine's stack in the middle of a heap, so a guard is required as proof.
    if (const Mapping* const mapping = writableMappingAt(maps, clue.stackPointer)) {
        if (const Range guard = guardBelow(maps, mapping->range.start); !guard.empty()) {
            return FoundStack{clue.threadId, mapping->range, guard};
        }
    }
    return std::nullopt;
}

} // namespace

std::vector<FoundStack> findStacks(const ProcMaps& maps, std::span<const ThreadClue> clues, Bytes pageSize) {
    std::vector<FoundStack> found;
    for (const ThreadClue& clue : clues) {
        if (const auto stack = stackOf(maps, clue, pageSize)) {
            found.push_back(*stack);
        }
    }
    std::ranges::stable_sort(found, {}, &FoundStack::range);

    // Stacks with no guard between them share a mapping: each starts where the one below ends.
    std::vector<FoundStack> stacks;
    for (FoundStack stack : found) {
        if (!stacks.empty() && stack.range.start < stacks.back().range.end) {
            stack.range.start = stacks.back().range.end;
            stack.guard = {};
        }
        if (!stack.range.empty()) {
            stacks.push_back(stack);
        }
    }
    return stacks;
}

} // namespace fragscope
