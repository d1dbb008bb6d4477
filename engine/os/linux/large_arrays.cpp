#include "engine/os/large_arrays.h"

#include "engine/base/range.h"

#include <sys/mman.h>

#include <memory>

namespace fragscope {
namespace {

/// Gives the advice for the whole units in the memory.
void advise(void* start, std::size_t size, std::size_t unit, int advice) {
    if (std::align(unit, unit, start, size)) {
        ::madvise(start, size / unit * unit, advice);
    }
}

} // namespace

void expectToFill(void* start, std::size_t size) {
    constexpr std::size_t hugePage = 2 * mebibyte;
    constexpr std::size_t largestPage = 64 * kibibyte;
    // MADV_POPULATE_WRITE, from Linux 5.14 on.
    constexpr int populate = 23;
    if (size >= hugePage) {
        advise(start, size, hugePage, MADV_HUGEPAGE);
        advise(start, size, largestPage, populate);
    }
}

} // namespace fragscope
