#include "engine/analysis/usage/allocator_words.h"

#include "engine/base/text.h"

namespace fragscope {
namespace {

constexpr std::string_view traceTheHeap = R"("fragscope-cli trace --heap" shows the blocks of any malloc.)";

/// In the order of AllocatorName.
constexpr std::array<AllocatorWords, enumCount<AllocatorName>> allWords{{
    {"malloc", "malloc's blocks", "malloc_trim(0)", "A core from the kernel or from gcore holds its state."},
    {"the Windows heaps", "the blocks of the Windows heaps", "", traceTheHeap},
    {"the segment heaps", "the segment heaps", "", R"(Call HeapSummary, or use "!heap -s" in WinDbg.)"},
    {"Python's pools", "Python's objects", "", "Ask Python with sys._debugmallocstats() or tracemalloc."},
    {"the JVM's heaps", "the JVM's heaps", "",
     R"(Ask the JVM: "jcmd PID GC.heap_info", and "jcmd PID VM.native_memory" if it was started with -XX:NativeMemoryTracking=summary.)"},
    {"jemalloc", "jemalloc's blocks", "Purging jemalloc's arenas",
     R"(Call malloc_stats_print, or in Redis run "MEMORY STATS".)"},
    {"Go's heap", "Go's heap", "", "Ask Go's runtime: runtime.ReadMemStats, or a heap profile from pprof."},
    {"V8's heap", "V8's heap", "", "Ask Node.js: process.memoryUsage(), or a heap snapshot."},
    {"the .NET heap", "the .NET heap", "", "Ask .NET: GC.GetGCMemoryInfo(), dotnet-counters or dotnet-gcdump."},
    {"mimalloc", "mimalloc's blocks", "", "Call mi_stats_print, or run with MIMALLOC_SHOW_STATS=1."},
    {"tcmalloc", "tcmalloc's blocks", "", "Call MallocExtension::GetStats, or run with MALLOCSTATS=1."},
    {"musl's malloc", "the blocks of musl's malloc", "",
     "musl keeps no statistics, so use a profiler that replaces malloc."},
    {"the heap", "the heap's blocks", "", traceTheHeap},
}};

Bytes freeInRamOf(const HeapSums& sums) {
    return sums.freeInRam().value_or(0);
}

/// Those with at least a tenth of the figure, the largest first.
std::vector<std::size_t> mainAllocators(const Heap& heap, Bytes (*figure)(const HeapSums&)) {
    const Bytes total = figure(heap.sums());
    std::vector<std::size_t> indexes;
    for (std::size_t i = 0; i < heap.allocators.size(); ++i) {
        if (heap.allocators[i].depth != HeapDepth::Recognised && figure(heap.sumsOf(i)) >= total / 10) {
            indexes.push_back(i);
        }
    }
    std::ranges::stable_sort(indexes, std::greater(), [&](std::size_t i) { return figure(heap.sumsOf(i)); });
    return indexes;
}

std::string listAllocators(const Heap& heap, Bytes (*figure)(const HeapSums&),
                           std::string_view AllocatorWords::* word) {
    std::vector<std::string> texts;
    for (const std::size_t i : mainAllocators(heap, figure)) {
        texts.emplace_back(wordsFor(heap.allocators[i].name).*word);
    }
    return listInWords(texts);
}

} // namespace

const AllocatorWords& wordsFor(AllocatorName name) {
    return allWords[indexOf(name)];
}

std::string whereInUse(const Heap& heap) {
    return listAllocators(heap, [](const HeapSums& sums) { return sums.live; }, &AllocatorWords::blocks);
}

std::string whereFree(const Heap& heap) {
    return listAllocators(heap, freeInRamOf, &AllocatorWords::name);
}

std::string_view releaseCallOf(const Heap& heap) {
    const auto returnable = [](const HeapSums& sums) { return sums.returnable.value_or(0); };
    for (const std::size_t i : mainAllocators(heap, returnable(heap.sums()) > 0 ? +returnable : freeInRamOf)) {
        if (const std::string_view call = wordsFor(heap.allocators[i].name).release; !call.empty()) {
            return call;
        }
    }
    return {};
}

std::string_view titleOf(const Heap& heap, const Arena& arena) {
    switch (arena.role) {
    case ArenaRole::Main: return "glibc main arena";
    case ArenaRole::Thread: return "glibc thread arenas";
    case ArenaRole::Direct: return "Large malloc blocks";
    case ArenaRole::JavaHeap: return "Java heap";
    case ArenaRole::Metaspace: return "Metaspace";
    case ArenaRole::CodeCache: return "Code cache";
    case ArenaRole::Heap: break;
    }
    const AllocatorName name = heap.allocators[arena.allocator].name;
    return name == AllocatorName::Pymalloc || name == AllocatorName::Jemalloc ? wordsFor(name).name : "Heap";
}

} // namespace fragscope
