#pragma once

#include "engine/import/linux/proc_maps.h"

namespace fragscope {

/// What is known about the location of a thread's stack.
struct ThreadClue {
    std::uint32_t threadId = 0;
    /// An address in the thread's control block, which the C library puts at the top of the stack.
    std::optional<Address> controlBlock;
    std::optional<Address> stackPointer;
};

struct FoundStack {
    std::uint32_t threadId = 0;
    /// The stack may be only part of a mapping, since the kernel merges similar adjacent mappings.
    Range range;
    /// The guard directly below the stack. Empty if there is none.
    Range guard;
};

/// Finds the stacks in anonymous memory, in address order. The initial stack, "[stack]", is not among them.
std::vector<FoundStack> findStacks(const ProcMaps& maps, std::span<const ThreadClue> clues, Bytes pageSize);

} // namespace fragscope
