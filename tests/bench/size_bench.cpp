#include "tests/bench/benchmarks.h"
#include "tests/support/captures.h"
#include "tests/support/scratch.h"

#include <benchmark/benchmark.h>
#include <malloc.h>

namespace fragscope::test {
namespace {

double bytesAllocated() {
    const auto heap = ::mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

/// With counters, as a scan gives it.
CapturePtr scannedRegions(std::size_t count) {
    std::string text;
    for (std::size_t i = 0; i < count; ++i) {
        const Address start = 0x10000 + i * 0x2000;
        text += fmt::format("{:x}-{:x} r{}-p 0 00:00 0\nRss: 4 kB\n", start, start + (i % 5 == 0 ? 0x1000 : 0x2000),
                            i % 2 == 0 ? 'w' : '-');
    }
    CaptureInfo info = someInfo();
    info.process.bits = 64;
    info.limits.ceiling = 0x7ffffffff000;
    return fromMaps(text, info);
}

/// Runs the real program's explain on a file, and measures the memory that an open capture takes.
void explainAFile(benchmark::State& state, std::size_t regionCount) {
    const Scratch scratch;
    const std::string file = scratch.path("file");
    save(file, {{scannedRegions(regionCount)}});
    while (state.KeepRunning()) {
        const Outcome outcome = runProgram({"time", "--format=%M", productPath("fragscope-cli"), "explain", file});
        state.counters["peak_MiB"] = std::stod(outcome.err) / 1024;
    }
    const double before = bytesAllocated();
    const CapturePtr capture = chosenOf(file);
    state.counters["bytes_a_region"] = (bytesAllocated() - before) / static_cast<double>(capture->regions().size());
}

} // namespace

void registerSizeBenchmarks() {
    for (const std::size_t count : {100'000, 1'000'000}) {
        benchmark::RegisterBenchmark(fmt::format("size/explain/{}", count).c_str(), explainAFile, count)
            ->Unit(benchmark::kMillisecond)
            ->UseRealTime()
            ->MinTime(12);
    }
}

} // namespace fragscope::test
