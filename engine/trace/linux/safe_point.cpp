#include "engine/trace/linux/safe_point.h"

#include <algorithm>

namespace fragscope {

bool isSafePoint(std::span<const Owner> stack, bool isWaitingFreely) {
    const auto isOwn = [](Owner owner) { return owner == Owner::Application || owner == Owner::ProgramWithAllocator; };
    const bool isInCLibrary = !stack.empty() && stack.front() == Owner::CLibrary;
    // Every whole stack ends in the C library's code for starting a thread, or in that and the program's _start.
    stack = !stack.empty() && isOwn(stack.back()) ? stack.first(stack.size() - 1) : stack;
    if (stack.empty() || stack.back() != Owner::CLibrary) {
        return false;
    }
    while (!stack.empty() && stack.back() == Owner::CLibrary) {
        stack = stack.first(stack.size() - 1);
    }
    while (!stack.empty() && stack.front() == Owner::CLibrary) {
        stack = stack.subspan(1);
    }
    // A C library frame in between means a callback, as from dl_iterate_phdr or fork, which may hold a lock.
    return std::ranges::all_of(stack, isOwn) &&
           (isWaitingFreely || (!isInCLibrary && std::ranges::count(stack, Owner::ProgramWithAllocator) == 0));
}

} // namespace fragscope
