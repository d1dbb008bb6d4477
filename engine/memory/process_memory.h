#pragma once

#include "engine/base/range.h"

#include <memory>
#include <optional>
#include <string>

namespace fragscope {

/// The bytes of a process, live or in a dump. A byte is absent if it is not mapped, cannot be read or was not dumped.
class ProcessMemory {
public:
    virtual ~ProcessMemory() = default;

    /// Fills `buffer` from `start` on. Returns the ranges that are absent, in order; their bytes are zero.
    std::vector<Range> read(Address start, std::span<char> buffer) const;
    /// Returns the bytes from the start of the range up to the first absent byte.
    std::string readWhilePresent(Range range) const;
    /// Fills the front of `buffer` likewise, and returns the number of bytes.
    std::size_t readWhilePresent(Address start, std::span<char> buffer) const;
    /// The little-endian number of up to 8 bytes at `address`, unless some of them are absent.
    std::optional<std::uint64_t> numberAt(Address address, std::size_t width) const;
    /// The first address above `absent` that may be present.
    virtual Address endOfAbsence(Address absent) const = 0;

private:
    /// Fills the front of `buffer`, which is never empty. Returns the number of bytes, or 0 if `start` is absent.
    virtual std::size_t readSome(Address start, std::span<char> buffer) const = 0;
};

using MemoryPtr = std::shared_ptr<const ProcessMemory>;

} // namespace fragscope
