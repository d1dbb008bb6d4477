#pragma once

#include "engine/base/progress.h"
#include "engine/memory/process_memory.h"
#include "engine/model/heap.h"

namespace fragscope {

/// What an address lies in.
struct Pointee {
    /// "libc.so.6+0x1d3c60", "game::Level (48 B)+0x10"
    std::string name;
    /// The heap block, or else the region.
    Range range;
};

/// Nothing if the address is not in used memory. `heap` may be null.
std::optional<Pointee> pointeeOf(const Capture& capture, const Heap* heap, Address address);

/// One pointer's worth of memory, or a whole run of absent bytes.
struct MemoryWord {
    Range range;
    /// Empty if they are absent.
    std::string bytes;
    Address value = 0;
    std::optional<Pointee> pointee;
};

struct MemoryExcerpt {
    std::vector<MemoryWord> words;
    /// Where the next excerpt starts, if there is more.
    std::optional<Address> next;
};

/// Reads up to `mostWords` of `ranges`, from the address `from` on.
MemoryExcerpt readWords(const Capture& capture, const Heap* heap, const ProcessMemory& memory, const RangeSet& ranges,
                        Address from, std::size_t mostWords, const Progress& progress);

} // namespace fragscope
