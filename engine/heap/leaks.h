#pragma once

#include "engine/heap/heap_target.h"

namespace fragscope {

/// Where the program's own bytes lie in a block, and where the allocator keeps its pointers.
struct PointerRules {
    /// The program's bytes start this far into a block.
    Bytes headerSize = 0;
    /// They run on this far into the next block's header.
    Bytes overhang = 0;
    /// The allocator's state outside its heaps. Its pointers keep no block alive.
    Range allocatorState;
};

/// Marks as Leaked the live blocks that no chain of pointers leads to, starting from the registers and from all the
/// process's other data. Any word that has the value of an address in a block counts as a pointer to it. If `earlier`
/// is set, a block is marked only if it was leaked there too. It gives up, marking nothing, once it has copied memory
/// out of the target `mostReads` times.
std::optional<LeakSearch> markLeaks(BlockTable& blocks, const HeapTarget& target, const PointerRules& rules,
                                    const BlockTable* earlier, std::size_t mostReads);

} // namespace fragscope
