#pragma once

#include <cstddef>
#include <string>

/// The operations that the C API's tests perform on their own memory. Each system has its own implementation.
namespace fragscope::test::host {

/// Untouched, and apart from all else.
char* mapPrivate(std::size_t size);
char* mapShared(std::size_t size);

/// A heap that can be given back whole.
struct Heap {
    void* handle = nullptr;
    char* block = nullptr;
};
/// With one untouched block.
Heap makeHeap(std::size_t blockSize);
void destroyHeap(Heap heap);

struct Library {
    void* handle = nullptr;
    char* zeroedData = nullptr;
};
Library loadKnownLibrary(const std::string& path);
void unload(Library library);

} // namespace fragscope::test::host
