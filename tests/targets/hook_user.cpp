#include <fragscope/hook.h>

#include <cstdio>
#include <cstdlib>

#ifdef _WIN32
#include "real_heap_size.h"
#else
#include <malloc.h>
#endif

namespace {

void sayRoomGiven() {
    constexpr std::size_t asked = 33'000;
#ifdef _WIN32
    const std::size_t given = realHeapSize(::GetProcessHeap(), ::HeapAlloc(::GetProcessHeap(), 0, asked));
#else
    const std::size_t given = ::malloc_usable_size(std::malloc(asked));
#endif
    std::puts(given >= 36'864 ? "rounded" : "as asked");
}

} // namespace

// A program that links the hook, and runs with no tracer.
int main() {
    sayRoomGiven();
    std::puts(fragscope_set_low_frag(nullptr, 1));
    sayRoomGiven();
    fragscope_set_low_frag(nullptr, 0);
    sayRoomGiven();
    int notAHeap = 0;
    return fragscope_set_low_frag(&notAHeap, 1) == nullptr ? 0 : 1;
}
