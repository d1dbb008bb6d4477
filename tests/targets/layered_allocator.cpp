#include <cstdlib>
#include <cstring>

// Part of an allocator, whose calloc comes back through the hook for its malloc.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" void* calloc(std::size_t count, std::size_t size) noexcept {
    void* const block = std::malloc(count * size + 1);
    return block ? std::memset(block, 0, count * size) : nullptr;
}
