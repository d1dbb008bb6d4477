#pragma once

#include "engine/memory/process_memory.h"

#include <array>
#include <bit>
#include <cstring>
#include <vector>

namespace fragscope {

/// A copy of a stretch of memory, for a reader that moves upwards through it. The stretch grows while the reader takes
/// small steps, and shrinks when it leaps, so that the inside of a large block is not copied in vain.
class MemoryWindow {
public:
    /// Large enough that the calls cost little, and small enough to stay in the processor's cache.
    static constexpr Bytes largest = 256 * kibibyte;

    explicit MemoryWindow(const ProcessMemory& memory) : memory_(memory) {}

    /// What was copied last. It ends at the first absent byte.
    Range range() const { return range_; }
    const char* bytesAt(Address address) const { return buffer_.data() + (address - range_.start); }

    /// Copies the memory from `start` on, and none from `limit` on.
    void moveTo(Address start, Address limit) {
        const bool leaps = start < range_.start || start - range_.start > range_.size() + smallest;
        size_ = leaps ? smallest : std::min(2 * size_, largest);
        const auto room = std::span(buffer_).first(std::min(size_, Range{start, limit}.size()));
        range_ = {start, start + memory_.readWhilePresent(start, room)};
    }

    /// Moves only if it has to. Returns false if some of the bytes are absent.
    bool show(Range wanted, Address limit) {
        if (!range_.contains(wanted)) {
            moveTo(wanted.start, limit);
        }
        return range_.contains(wanted);
    }

private:
    static constexpr Bytes smallest = 8 * kibibyte;

    const ProcessMemory& memory_;
    std::vector<char> buffer_ = std::vector<char>(largest);
    Bytes size_ = smallest;
    Range range_;
};

/// Heaps are read only where the target has our own byte order. In any other, no allocator is recognised.
template <typename Word>
Word wordIn(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof(Word));
    return word;
}

/// A record whose struct has the target's layout.
template <typename Record>
Record recordIn(const char* bytes) {
    std::array<char, sizeof(Record)> copy; // NOLINT(*-member-init): filled at once
    std::memcpy(copy.data(), bytes, copy.size());
    return std::bit_cast<Record>(copy);
}

template <typename Record>
std::optional<Record> recordAt(const ProcessMemory& memory, Address address) {
    std::array<char, sizeof(Record)> bytes{};
    return memory.readWhilePresent(address, bytes) == bytes.size() ? std::optional(std::bit_cast<Record>(bytes))
                                                                   : std::nullopt;
}

inline Address wordIn(const char* bytes, Bytes wordSize) {
    return wordSize == 8 ? wordIn<std::uint64_t>(bytes) : wordIn<std::uint32_t>(bytes);
}

} // namespace fragscope
