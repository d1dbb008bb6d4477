#pragma once

#include "engine/import/linux/proc_maps.h"

namespace fragscope {

/// What is known of where a thread's stack is.
struct ThreadClue {
    std::uint32_t threadId = 0;
    /// An address in the thread's control block, which the C library puts at the top of the stack.
    std::optional<Address> controlBlock;
    std::optional<Address> stackPointer;
};

struct FoundStack {
    std::uint32_t threadId = 0;
    /// It may be part of a mapping, since the kernel merges neighbours that are alike.
    Range range;
    /// Directly below the stack, or empty.
    Range guard;
};

/// The stacks that lie in nameless memory, in address order. The initial stack has a name and is not among them.
std::vector<FoundStack> findStacks(const ProcMaps& maps, std::span<const ThreadClue> clues, Bytes pageSize);

} // namespace fragscope
