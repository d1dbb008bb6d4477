#include "tests/capi/host.h"

#include <windows.h>

namespace fragscope::test::host {

char* mapPrivate(std::size_t size) {
    return static_cast<char*>(VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

char* mapShared(std::size_t size) {
    auto* const section =
        CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, static_cast<DWORD>(size), nullptr);
    return static_cast<char*>(MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, 0));
}

// The heap starts large enough to hold the block in its first segment. Only that segment can be recognised.
Heap makeHeap(std::size_t blockSize) {
    auto* const handle = HeapCreate(0, 4 * blockSize, 0);
    return {handle, static_cast<char*>(HeapAlloc(handle, 0, blockSize))};
}

void destroyHeap(Heap heap) {
    HeapDestroy(heap.handle);
}

Library loadKnownLibrary(const std::string& path) {
    auto* const handle = LoadLibraryA(path.c_str());
    auto* const function = reinterpret_cast<void*>(GetProcAddress(handle, "knownZeroedData"));
    return {handle, reinterpret_cast<char* (*)()>(function)()};
}

void unload(Library library) {
    FreeLibrary(static_cast<HMODULE>(library.handle));
}

} // namespace fragscope::test::host
