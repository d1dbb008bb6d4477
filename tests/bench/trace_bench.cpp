#include "tests/bench/benchmarks.h"
#include "tests/support/cli.h"
#include "tests/support/scratch.h"

#include <benchmark/benchmark.h>
#include <sys/resource.h>

namespace fragscope::test {
namespace {

const Scratch& scratch() {
    static const Scratch folder;
    return folder;
}

Words pairs() {
    return {FRAGSCOPE_TARGET_DIR "/pairs"};
}

Words pairsOnThreads() {
    return {FRAGSCOPE_TARGET_DIR "/pairs", "8"};
}

/// The compiler proper, since g++ only forks it and heaptrack does not follow a fork.
Words compiler() {
    static const Words command = [] {
        const std::string source = scratch().write("large.cpp", R"(
            #include <bits/stdc++.h>
            bool matches(const std::string& text) { return std::regex_search(text, std::regex("a+b")); })");
        const std::string expanded = scratch().path("large.ii");
        runProgram({"g++", "-std=c++20", "-E", source, "-o", expanded});
        const std::string path = runProgram({"g++", "-print-prog-name=cc1plus"}).out;
        return Words{path.substr(0, path.find('\n')), "-quiet", "-std=c++20", "-O2", "-fpreprocessed", expanded, "-o",
                     scratch().path("large.s")};
    }();
    return command;
}

double childrenSeconds() {
    rusage usage{};
    ::getrusage(RUSAGE_CHILDREN, &usage);
    const auto seconds = [](timeval time) {
        return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    };
    return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

/// From the start of the tracer until its file is closed.
void timeUnder(benchmark::State& state, Words words, Words (*workload)()) {
    const bool isOurs = !words.empty() && words.front() == productPath("fragscope-cli");
    const std::string file = scratch().path("trace");
    if (!words.empty()) {
        words.insert(words.end(), {"-o", file});
    }
    if (isOurs) {
        words.emplace_back("--");
    }
    std::ranges::copy(workload(), std::back_inserter(words));
    const double before = childrenSeconds();
    while (state.KeepRunning()) {
        state.PauseTiming();
        std::filesystem::remove(file);
        state.ResumeTiming();
        if (const Outcome outcome = runProgram(words); outcome.status != 0) {
            state.SkipWithError(outcome.err.c_str());
            return;
        }
    }
    state.counters["cpu_s"] = {childrenSeconds() - before, benchmark::Counter::kAvgIterations};
    if (isOurs) {
        const Json events = json({"events", file});
        const double count = events.at("event_count");
        state.counters["events"] = count;
        state.counters["lost"] = events.at("lost").get<double>();
        state.counters["bytes_an_event"] = static_cast<double>(std::filesystem::file_size(file)) / count;
    }
}

} // namespace

void registerTraceBenchmarks() {
    const std::string cli = productPath("fragscope-cli");
    const std::initializer_list<std::pair<const char*, Words>> tracers{{"native", {}},
                                                                       {"mappings", {cli, "trace"}},
                                                                       {"--heap", {cli, "trace", "--heap"}},
                                                                       {"--all-stacks", {cli, "trace", "--all-stacks"}},
                                                                       {"heaptrack", {"heaptrack"}}};
    for (const auto& [workloadName, workload] :
         {std::pair("trace/pairs/", &pairs), std::pair("trace/threads/", &pairsOnThreads),
          std::pair("trace/g++/", &compiler)}) {
        for (const auto& [name, words] : tracers) {
            benchmark::RegisterBenchmark((std::string(workloadName) + name).c_str(), timeUnder, words, workload)
                ->Unit(benchmark::kMillisecond)
                ->UseRealTime()
                ->MinTime(workload == &compiler ? 15 : 4);
        }
    }
}

} // namespace fragscope::test
