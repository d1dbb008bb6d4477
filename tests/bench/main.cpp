#include "tests/bench/benchmarks.h"

#include <QApplication>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <map>

namespace {

struct Ratio {
    const char* work;
    const char* peer;
    double goal;
};

constexpr auto ratios = std::to_array<Ratio>({
    {"scan/summary --detail layout", "scan/cat maps", 2},
    {"scan/summary", "scan/cat smaps", 1.2},
    {"scan/summary --detail pages", "scan/cat smaps", 1.4},
    {"scan/summary", "scan/pmap -X", 1},
    {"heap/10M blocks/read", "heap/10M blocks/copy", 3},
    {"heap/10M shuffled/read", "heap/10M shuffled/copy", 3},
    {"heap/10M blocks/read", "heap/1M blocks/read", 12},
    {"heap/jemalloc 10M/read", "heap/jemalloc 10M/copy", 3},
    {"heap/jemalloc 10M/read", "heap/jemalloc 1M/read", 12},
    {"heap/Python 10M/read", "heap/Python 10M/copy", 3},
    {"heap/Python 10M/read", "heap/Python 1M/read", 12},
    {"frame/zoom/1000000", "frame/bare texture pass", 2.5},
    {"frame/pan/1000000", "frame/bare texture pass", 2.5},
    {"frame/hover/1000000", "frame/bare texture pass", 2.5},
    {"frame/zoom/memory", "frame/bare texture pass", 2},
    {"frame/pan/memory", "frame/bare texture pass", 2},
    {"frame/hover/memory", "frame/bare texture pass", 2},
    {"frame/blocks/memory", "frame/bare texture pass", 2},
    {"frame/zoom/1000000", "frame/zoom/1000", 2},
    {"frame/pan/1000000", "frame/pan/1000", 2},
    {"frame/hover/1000000", "frame/hover/1000", 2},
    {"window/launch to first map", "scan/pmap -x", 1},
    {"size/explain/1000000", "size/explain/100000", 12},
    {"trace/pairs/--all-stacks", "trace/pairs/heaptrack", 1 / 2.0},
    {"trace/pairs/--heap", "trace/pairs/heaptrack", 1 / 4.0},
    {"trace/threads/--heap", "trace/threads/heaptrack", 1 / 4.0},
    {"trace/g++/--all-stacks", "trace/g++/heaptrack", 1 / 1.3},
    {"trace/g++/--heap", "trace/g++/native", 1.25},
    {"trace/g++/mappings", "trace/g++/native", 1.1},
});

/// Adds the ratios after the usual table, because ratios compare better across machines than times do.
class RatioReporter : public benchmark::ConsoleReporter {
public:
    RatioReporter() : ConsoleReporter(OO_None) {}

    void ReportRuns(const std::vector<Run>& runs) override {
        ConsoleReporter::ReportRuns(runs);
        times_[runs.front().run_name.function_name] = runs.front().GetAdjustedRealTime();
    }

    void Finalize() override {
        fmt::print("\n{:<30}{:<26}{:>6}{:>6}\n", "Work", "Against", "Ratio", "Goal");
        for (const auto& [work, peer, goal] : ratios) {
            if (times_.contains(work) && times_.contains(peer)) {
                fmt::print("{:<30}{:<26}{:>6.2f}{:>6.2f}\n", work, peer, times_[work] / times_[peer], goal);
            }
        }
    }

private:
    std::map<std::string, double> times_;
};

} // namespace

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    const QApplication application(argc, argv);
    fragscope::test::registerScanBenchmarks();
    fragscope::test::registerHeapBenchmarks();
    fragscope::test::registerFrameBenchmarks();
    fragscope::test::registerWindowBenchmarks();
    fragscope::test::registerSizeBenchmarks();
    fragscope::test::registerRecordBenchmarks();
    fragscope::test::registerTraceBenchmarks();
    RatioReporter reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter);
}
