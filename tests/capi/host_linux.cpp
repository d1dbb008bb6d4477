#include "tests/capi/host.h"

#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>

#include <cstdlib>

namespace fragscope::test::host {
namespace {

constexpr std::size_t page = 4096;

char* mapAlone(std::size_t size, int sharing) {
    auto* const room =
        static_cast<char*>(mmap(nullptr, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    return static_cast<char*>(
        mmap(room + page, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
}

} // namespace

char* mapPrivate(std::size_t size) {
    return mapAlone(size, MAP_PRIVATE);
}

char* mapShared(std::size_t size) {
    return mapAlone(size, MAP_SHARED);
}

// glibc has no heaps to create, so this is a stretch of its one heap.
Heap makeHeap(std::size_t blockSize) {
    mallopt(M_MMAP_THRESHOLD, static_cast<int>(2 * blockSize));
    return {nullptr, static_cast<char*>(std::malloc(blockSize))};
}

void destroyHeap(Heap heap) {
    std::free(heap.block);
    malloc_trim(0);
}

Library loadKnownLibrary(const std::string& path) {
    void* const handle = dlopen(path.c_str(), RTLD_NOW);
    return {handle, reinterpret_cast<char* (*)()>(dlsym(handle, "knownZeroedData"))()};
}

void unload(Library library) {
    dlclose(library.handle);
}

} // namespace fragscope::test::host
