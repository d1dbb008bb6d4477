#pragma once

#include "engine/base/range.h"

#include <optional>

/// What the system itself tells a process about its memory. None of it uses the scanner, which it is there to check.
namespace fragscope::own_memory {

/// Reserves `size` bytes, and makes the second half writable. Returns null on failure.
char* reserveAndCommitHalf(std::size_t size);

Bytes usedBytes();

std::optional<Bytes> residentBytesIn(char* start, std::size_t size);

struct LargestRequest {
    Bytes size = 0;
    /// Where it was looked for. Empty for everywhere.
    Range within;
};

/// Finds the largest reservation that is granted, by asking for it.
LargestRequest largestRequest();

/// The bytes in use in the heaps, with the allocator's headers.
Bytes heapBytesInUse();

} // namespace fragscope::own_memory
