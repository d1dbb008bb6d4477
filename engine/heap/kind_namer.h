#pragma once

#include "engine/heap/heap_target.h"
#include "engine/heap/memory_window.h"

#include <bitset>
#include <unordered_map>

namespace fragscope {

/// Hands out the ids of kinds, and adds each kind to a list when it is first needed.
class KindList {
public:
    explicit KindList(std::vector<BlockKind>& kinds) : kinds_(kinds) {}

    KindId ofSize(Bytes size);
    /// Nothing if there are too many classes already.
    std::optional<KindId> ofClass(const std::string& name, KindBasis basis = KindBasis::Class);
    KindId addText();

private:
    std::vector<BlockKind>& kinds_;
    /// Keyed by the limit of the class.
    std::unordered_map<Bytes, KindId> bySize_;
    std::unordered_map<std::string, KindId> byClass_;
};

/// Tells what a block holds from its first bytes.
class KindNamer {
public:
    /// Every block has at least this many bytes to look at.
    static constexpr Bytes bytesSeen = 12;

    KindNamer(const HeapTarget& target, std::vector<BlockKind>& kinds);

    /// A quick test, which nearly every block that holds neither an object nor text fails.
    template <typename Word>
    bool mayHaveName(const char* bytes) const {
        constexpr std::uint64_t ones = 0x0101010101010101;
        const auto eight = wordIn<std::uint64_t>(bytes);
        const bool mayBeText = ((eight | (eight - '\t' * ones)) & 0x80 * ones) == 0;
        return mayBeText || nearConstants_[hashOf(wordIn<Word>(bytes))];
    }

    /// The block's class or Text, or else nothing.
    std::optional<KindId> nameFor(const char* bytes);
    KindId ofSize(Bytes size) { return list_.ofSize(size); }

private:
    static constexpr std::size_t filterSize = 1 << 17;
    static constexpr int filterShift = 14;

    static std::size_t hashOf(Address address) { return (address >> filterShift) % filterSize; }
    std::optional<KindId> classAt(Address vtable);

    const HeapTarget& target_;
    Bytes wordSize_;
    KindList list_;
    KindId text_;
    /// The modules' read-only memory, where vtables lie.
    RangeSet constants_;
    /// Set at hashOf() of every address in `constants_`.
    std::bitset<filterSize> nearConstants_;
    std::unordered_map<Address, std::optional<KindId>> classes_;
};

} // namespace fragscope
