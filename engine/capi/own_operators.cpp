// The library has its own C++ runtime and exports none of it, so these operators do not affect the host. The array and
// non-throwing forms call them.

#include "engine/capi/own_heap.h"

#include <new>

void* operator new(std::size_t size) {
    void* const block = fragscope::capi::ownHeap().allocate(size);
    return block ? block : throw std::bad_alloc();
}

void operator delete(void* block) noexcept {
    fragscope::capi::ownHeap().release(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept {
    fragscope::capi::ownHeap().release(block);
}
