#include "tests/bench/benchmarks.h"
#include "tests/heap/runtimes.h"
#include "tests/heap/shaped_heap.h"

#include <benchmark/benchmark.h>
#include <sys/uio.h>

namespace fragscope::test {
namespace {

struct HeapShape {
    const char* name;
    /// Starts a target, and returns its id and what keeps it running.
    std::pair<Pid, std::shared_ptr<void>> (*start)(const char* command);
    const char* command;
};

std::pair<Pid, std::shared_ptr<void>> startOnGlibc(const char* command) {
    const auto child = std::make_shared<ShapedHeap>();
    child->ask(command);
    return {child->pid(), child};
}

std::pair<Pid, std::shared_ptr<void>> startOnJemalloc(const char* command) {
    const auto child =
        std::make_shared<ShapedHeap>("heap-shapes64", std::vector<std::string>{"env", "LD_PRELOAD=libjemalloc.so.2"});
    child->ask(command);
    return {child->pid(), child};
}

std::pair<Pid, std::shared_ptr<void>> startPython(const char* command) {
    const auto child = std::make_shared<Python>();
    child->run(command);
    return {child->pid(), child};
}

std::pair<Pid, std::shared_ptr<void>> startJvm(const char* flag) {
    const auto child = std::make_shared<Jvm>("java", std::vector<std::string>{"-XX:+UseG1GC", flag});
    return {child->pid(), child};
}

// Half of the blocks are freed, and with glibc about half of those go to the fast bins.
constexpr std::array<HeapShape, 8> heapShapes{
    {{"1M blocks", startOnGlibc, "scatter 1000000 8 232 2 0"},
     {"10M blocks", startOnGlibc, "scatter 10000000 8 232 2 0"},
     {"10M shuffled", startOnGlibc, "scatter 10000000 8 232 2 1"},
     {"jemalloc 1M", startOnJemalloc, "scatter 1000000 8 232 2 0"},
     {"jemalloc 10M", startOnJemalloc, "scatter 10000000 8 232 2 0"},
     {"Python 1M", startPython, "kept = [bytes(i % 170 + 2) for i in range(1000000)][::2]"},
     {"Python 10M", startPython, "kept = [bytes(i % 170 + 2) for i in range(10000000)][::2]"},
     {"JVM", startJvm, "-Xmx4g"}}};

/// Keeps one target at a time, since each takes over a gibibyte.
Pid targetWith(const HeapShape& shape) {
    static std::string name;
    static std::pair<Pid, std::shared_ptr<void>> current;
    if (std::exchange(name, shape.name) != shape.name) {
        current = {};
        current = shape.start(shape.command);
    }
    return current.first;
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
        std::vector timings{benchmark::RegisterBenchmark(name("read").c_str(), timeHeapCommand, shape, "--json")};
        // The JVM's reader copies none of the Java heap.
        if (shape.start != startJvm) {
            timings.push_back(benchmark::RegisterBenchmark(name("copy").c_str(), timeBareCopy, shape));
        }
        if (shape.start == startOnGlibc) {
            timings.push_back(benchmark::RegisterBenchmark(name("leaks").c_str(), timeHeapCommand, shape, "--leaks"));
        }
        for (auto* const timing : timings) {
            timing->Unit(benchmark::kMillisecond)->UseRealTime()->MinTime(2);
        }
    }
}

} // namespace fragscope::test
