#include "app/demo/steps.h"
#include "engine/base/compiler.h"

#include <cstdlib>

// The shapes that need a trace. Their functions have names that a report will show.
namespace fragscope::demo {
namespace {

using Buffer = std::vector<char>;

struct Cache {
    std::vector<Buffer> entries;
    std::vector<Buffer> kept;
};

FRAGSCOPE_NEVER_INLINE void fillCache(Cache& cache, std::size_t count, std::size_t size) {
    cache.entries.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        cache.entries.emplace_back(size, 'x');
    }
}

FRAGSCOPE_NEVER_INLINE void rememberSession(Cache& cache, std::size_t size) {
    cache.kept.emplace_back(size, 'x');
}

/// The cache is never freed, so that it is still in the capture taken at exit.
Cache& theCache() {
    static auto* const cache = new Cache;
    return *cache;
}

std::string emptyCache() {
    theCache().entries = std::vector<Buffer>();
    return "Emptied the cache.";
}

std::vector<Step> heapPinned(std::size_t count) {
    return {[count] {
                fillCache(theCache(), count, kibibyte);
                return sentence("Cached ", count, " blocks of 1 KiB.");
            },
            [] {
                rememberSession(theCache(), kibibyte);
                return std::string("Allocated one more, to keep.");
            },
            emptyCache};
}

std::vector<Step> nearSizes(std::size_t count) {
    return {[count] {
                theCache().entries.reserve(count);
                theCache().kept.reserve(count);
                for (std::size_t i = 0; i < count; ++i) {
                    fillCache(theCache(), 1, 33'000);
                    rememberSession(theCache(), 2000);
                }
                return sentence("Cached ", count, " blocks of 33,000 bytes, with a small one to keep after each.");
            },
            emptyCache,
            [count] {
                fillCache(theCache(), count, 36'000);
                return sentence("Cached ", count, " blocks of 36,000 bytes, just too large for the holes.");
            }};
}

FRAGSCOPE_NEVER_INLINE std::string initAudio(Gap largest) {
    const std::uintptr_t middle = (largest.start + largest.size / 2) & ~(mebibyte - 1);
    return sentence(tryReservePageAt(middle) ? "Reserved" : "Could not reserve",
                    " one page in the middle of the largest block.");
}

FRAGSCOPE_NEVER_INLINE std::string loadLevel(std::size_t size) {
    static void* volatile level = nullptr;
    level = std::malloc(size);
    return sentence("Asked for ", size / mebibyte, " MiB", level ? "." : " in vain.");
}

std::vector<Step> failedRequest(std::size_t /*count*/) {
    const Gap largest = largestGap();
    return {[largest] { return initAudio(largest); }, [largest] { return loadLevel(largest.size - 4 * mebibyte); }};
}

} // namespace

std::vector<Shape> shapesForTracing() {
    return {
        {"failed-request", "Reserve a page in the largest block, then ask for most of that block", 0, failedRequest},
        {"heap-pinned", "Allocate COUNT blocks of 1 KiB and one more, then free all but that", 100'000, heapPinned},
        {"near-sizes", "Leave COUNT holes in the heap, then ask for slightly larger blocks", 3000, nearSizes}};
}

} // namespace fragscope::demo
