#include "tests/bench/benchmarks.h"
#include "tests/heap/shaped_heap.h"

#include <benchmark/benchmark.h>
#include <sys/uio.h>

namespace fragscope::test {
namespace {

struct HeapShape {
    const char* name;
    const char* command;
};

// Half of the blocks are freed, and about half of those go to the fast bins.
constexpr std::array<HeapShape, 3> heapShapes{{{"1M blocks", "scatter 1000000 8 232 2 0"},
                                               {"10M blocks", "scatter 10000000 8 232 2 0"},
                                               {"10M shuffled", "scatter 10000000 8 232 2 1"}}};

/// Keeps one target at a time, since each takes over a gibibyte.
Pid targetWith(const HeapShape& shape) {
    static std::pair<std::string, std::unique_ptr<ShapedHeap>> current;
    if (std::exchange(current.first, shape.command) != shape.command) {
        current.second = nullptr;
        current.second = std::make_unique<ShapedHeap>();
        current.second->ask(shape.command);
    }
    return current.second->pid();
}

/// The fastest way to get the bytes out of another process: one system call for each buffer that fits in the cache.
void timeBareCopy(benchmark::State& state, const HeapShape& shape) {
    const Pid pid = targetWith(shape);
    const std::vector<HeapSpan> spans = heapOf(pid).spans;
    std::vector<char> buffer(256 * kibibyte);
    while (state.KeepRunning()) {
        for (const HeapSpan& span : spans) {
            for (Address at = span.range.start; at < span.range.end; at += buffer.size()) {
                const iovec ours{buffer.data(), std::min(buffer.size(), span.range.end - at)};
                const iovec theirs{reinterpret_cast<void*>(at), ours.iov_len}; // NOLINT(performance-no-int-to-ptr)
                if (::process_vm_readv(static_cast<pid_t>(pid), &ours, 1, &theirs, 1, 0) <= 0) {
                    state.SkipWithError("the target cannot be read");
                }
            }
        }
    }
}

/// The whole program, from start to exit, and its peak resident memory.
void timeHeapCommand(benchmark::State& state, const HeapShape& shape, const char* flag) {
    const std::vector<std::string> words{
        "time", "--format=%M", productPath("fragscope-cli"), "heap", std::to_string(targetWith(shape)), flag};
    while (state.KeepRunning()) {
        const Outcome outcome = runProgram(words);
        if (outcome.status != 0) {
            state.SkipWithError(outcome.err.c_str());
            return;
        }
        state.counters["peak MiB"] = std::stod(outcome.err) / 1024;
    }
}

} // namespace

void registerHeapBenchmarks() {
    for (const HeapShape& shape : heapShapes) {
        const auto name = [&](const char* work) { return fmt::format("heap/{}/{}", shape.name, work); };
        for (auto* const timing :
             {benchmark::RegisterBenchmark(name("copy").c_str(), timeBareCopy, shape),
              benchmark::RegisterBenchmark(name("read").c_str(), timeHeapCommand, shape, "--json"),
              benchmark::RegisterBenchmark(name("leaks").c_str(), timeHeapCommand, shape, "--leaks")}) {
            timing->Unit(benchmark::kMillisecond)->UseRealTime()->MinTime(2);
        }
    }
}

} // namespace fragscope::test
