#include "engine/doctor/own_memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

namespace fragscope::own_memory {
namespace {

std::size_t pageSize() {
    return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
}

char* reserve(std::size_t size) {
    void* const start = ::mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? nullptr : static_cast<char*>(start);
}

} // namespace

char* reserveAndCommitHalf(std::size_t size) {
    char* const start = reserve(size);
    return start && ::mprotect(start + size / 2, size / 2, PROT_READ | PROT_WRITE) == 0 ? start : nullptr;
}

Bytes usedBytes() {
    Bytes pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages * pageSize();
}

std::optional<Bytes> residentBytesIn(char* start, std::size_t size) {
    std::vector<unsigned char> pages(size / pageSize());
    if (::mincore(start, size, pages.data()) != 0) {
        return std::nullopt;
    }
    return std::ranges::count_if(pages, [](unsigned char page) { return (page & 1) != 0; }) * pageSize();
}

LargestRequest largestRequest() {
    std::size_t granted = 0;
    for (std::size_t step = SIZE_MAX / 2 + 1; step >= pageSize(); step /= 2) {
        if (char* const start = reserve(granted + step)) {
            granted += step;
            ::munmap(start, granted);
        }
    }
    return {granted};
}

Bytes heapBytesInUse() {
#if __GLIBC_PREREQ(2, 33)
    const auto figures = ::mallinfo2();
#else
    const auto figures = ::mallinfo();
#endif
    return figures.uordblks + figures.hblkhd;
}

} // namespace fragscope::own_memory
