#include "engine/analysis/findings/checks.h"
#include "engine/analysis/findings/hole_advice.h"
#include "engine/base/text.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

/// A JVM needs about half of this for itself. It is a finding if it is also twice what the Java heap takes.
constexpr Bytes leastOutsideJavaHeap = 128 * mebibyte;

struct JvmShare {
    Bytes size = 0;
    const char* what = "";
    std::string advice;
};

/// What is in RAM, or for an arena with no known addresses, what it holds.
Bytes footprintOf(const Heap& heap, ArenaRole role) {
    const auto arena = std::ranges::find(heap.arenas, role, &Arena::role);
    return arena == heap.arenas.end() ? 0 : arena->sums.resident.value_or(arena->sums.held);
}

/// The process's own memory outside the Java heap, the largest share first.
std::vector<JvmShare> sharesOutside(const Subject& subject) {
    const Heap& heap = *subject.heap;
    HeapSums native;
    AllocatorName malloc = AllocatorName::Glibc;
    for (std::size_t i = 0; i < heap.allocators.size(); ++i) {
        if (const AllocatorName name = heap.allocators[i].name;
            name == AllocatorName::Glibc || name == AllocatorName::Jemalloc) {
            malloc = heap.sumsOf(i).held > native.held ? name : malloc;
            native.add(heap.sumsOf(i));
        }
    }
    const Bytes free = native.freeInRam().value_or(0);
    const Bytes metaspace = footprintOf(heap, ArenaRole::Metaspace);
    const auto partOf = [&](Part part) { return subject.readings.orZero(gaugeOf(part)); };
    std::vector<JvmShare> shares{
        {remainderOf(native.resident.value_or(0), free), "in use in malloc's blocks",
         "Look for direct buffers, for an Inflater or Deflater that is never ended, and at native libraries. "
         "-XX:MaxDirectMemorySize limits the buffers."},
        {free, "free inside malloc", howToRelease(subject.capture, malloc)},
        {partOf(Part::Stacks), "thread stacks", "Use fewer threads, or a smaller -Xss."},
        {metaspace, "metaspace",
         R"(Look for class loaders that are never released, with "jcmd PID VM.classloader_stats". -XX:MaxMetaspaceSize limits it.)"},
        {footprintOf(heap, ArenaRole::CodeCache), "compiled code",
         "-XX:ReservedCodeCacheSize limits the compiled code."},
        {remainderOf(partOf(Part::Unexplained) + partOf(Part::UnreadHeap), metaspace),
         "other private memory (such as the collector's tables)",
         R"(Start it with -XX:NativeMemoryTracking=summary, and run "jcmd PID VM.native_memory".)"}};
    std::ranges::stable_sort(shares, std::greater(), &JvmShare::size);
    return shares;
}

} // namespace

std::optional<Finding> checkOutsideJavaHeap(const Subject& subject) {
    const Heap& heap = *subject.heap;
    const auto arena = std::ranges::find(heap.arenas, ArenaRole::JavaHeap, &Arena::role);
    if (arena == heap.arenas.end() || heap.isEstimate) {
        return std::nullopt;
    }
    const std::vector<JvmShare> shares = sharesOutside(subject);
    Bytes outside = 0;
    for (const JvmShare& share : shares) {
        outside += share.size;
    }
    const Bytes inside = footprintOf(heap, ArenaRole::JavaHeap);
    if (outside < std::max(leastOutsideJavaHeap, 2 * inside)) {
        return std::nullopt;
    }
    std::vector<std::string> texts;
    for (const JvmShare& share : shares) {
        if (share.size >= outside / 50) {
            texts.push_back(fmt::format("{} is {}", formatSize(share.size), share.what));
        }
    }
    return Finding{
        FindingId::OutsideJavaHeap, "Most memory is outside the Java heap",
        fmt::format("The Java heap takes {} of the {} in RAM, and -Xmx limits nothing else. Of the rest, {}.",
                    formatSize(inside), formatSize(subject.figures.resident.value_or(0)), listInWords(texts)),
        shares.front().advice};
}

} // namespace fragscope
