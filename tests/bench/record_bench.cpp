#include "engine/base/durations.h"
#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/monitor/recorder.h"
#include "engine/source/source.h"
#include "tests/bench/benchmarks.h"
#include "tests/support/captures.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <random>
#include <thread>

namespace fragscope::test {
namespace {

constexpr std::size_t mappingCount = 2000;
constexpr std::size_t longRecording = 100'000;

/// A process with 2,000 mappings, of which 1% change at each step.
class Changing { // NOLINT(bugprone-random-generator-seed): runs must repeat.
public:
    void step() {
        for (std::size_t i = 0; i < mappingCount / 100; ++i) {
            const std::size_t index = random_() % (mappingCount / 2) * 2;
            isExecutable_[index] = !isExecutable_[index];
            target_.ask("protect {} {} {}", start_ + index * page, page, isExecutable_[index] ? "r-x" : "r--");
        }
    }
    const Target& target() const { return target_; }

private:
    Target target_;
    Address start_ = target_.ask("stripe {}", mappingCount).at(0);
    std::minstd_rand random_;
    std::vector<bool> isExecutable_ = std::vector<bool>(mappingCount);
};

double numberIn(Pid pid, const char* file, std::string_view after) {
    const std::string text = readFile(fmt::format("/proc/{}/{}", pid, file));
    return static_cast<double>(
        parseNumber<Bytes>(splitWords(std::string_view(text).substr(text.find(after) + after.size())).at(0))
            .value_or(0));
}

/// The real program, at one capture a second, with the caches as cold as that leaves them.
void recordEachSecond(benchmark::State& state) {
    const Scratch scratch;
    Changing process;
    const ChildProcess recorder(
        {productPath("fragscope-cli"), "record", std::to_string(process.target().pid()), "-o", scratch.path("file")});
    std::this_thread::sleep_for(Duration(1500));
    const double nanosecondsBefore = numberIn(recorder.pid(), "schedstat", "");
    while (state.KeepRunning()) {
        process.step();
        std::this_thread::sleep_for(Duration(1000));
    }
    state.counters["percent of a core"] =
        (numberIn(recorder.pid(), "schedstat", "") - nanosecondsBefore) / 1e7 / static_cast<double>(state.iterations());
}

/// Real scans as fast as they go, for the size of a capture and the growth of the recorder.
void recordMany(benchmark::State& state) {
    const Scratch scratch;
    Changing process;
    Recorder recorder(thisMachine(), {.targets = {{process.target().pid()}}});
    RecordingWriter writer = recordingAt(scratch.path("file"));
    Progress progress;
    double residentEarly = 0;
    for (benchmark::IterationCount done = 0; state.KeepRunning(); ++done) {
        process.step();
        const Round round = valueOf(recorder.takeRound(progress));
        valueOf(writer.append(round.sample, round.captures));
        residentEarly = done == state.max_iterations / 2 ? numberIn(static_cast<Pid>(::getpid()), "status", "VmRSS:")
                                                         : residentEarly;
    }
    state.counters["KiB grown in the second half"] =
        numberIn(static_cast<Pid>(::getpid()), "status", "VmRSS:") - residentEarly;
    valueOf(writer.finish());
    state.counters["bytes a capture"] = static_cast<double>(writer.size()) / static_cast<double>(state.iterations());
}

/// The file steps back and forth through a few hundred real captures, so each differs from the last by 1%.
std::string fileOf(std::size_t count) {
    static const Scratch scratch;
    std::string path = scratch.path(std::to_string(count));
    if (!std::filesystem::exists(path)) {
        constexpr std::size_t distinct = 250;
        Changing process;
        std::vector<TitledCapture> captures(count);
        for (std::size_t i = 0; i < count; ++i) {
            if (i <= distinct) {
                process.step();
            }
            const std::size_t phase = i % (2 * distinct);
            captures[i] = i <= distinct ? TitledCapture{process.target().scan(Detail::Layout)}
                                        : captures[std::min(phase, 2 * distinct - phase)];
        }
        save(path, captures);
    }
    return path;
}

void openFile(benchmark::State& state, std::size_t count) {
    const std::string path = fileOf(count);
    while (state.KeepRunning()) {
        if (const Outcome outcome = runProgram({productPath("fragscope-cli"), "summary", path}); outcome.status != 0) {
            state.SkipWithError(outcome.err.c_str());
        }
    }
}

void seek(benchmark::State& state, std::size_t count) {
    Progress progress;
    const Source source = valueOf(openSource(fileOf(count), {}, progress));
    std::minstd_rand random; // NOLINT(bugprone-random-generator-seed): runs must repeat.
    while (state.KeepRunning()) {
        valueOf(source.file->load(source.entries[random() % count], progress));
    }
}

} // namespace

void registerRecordBenchmarks() {
    const auto inMilliseconds = [](auto* registered) {
        return registered->Unit(benchmark::kMillisecond)->UseRealTime();
    };
    inMilliseconds(benchmark::RegisterBenchmark("record/each second", recordEachSecond))->Iterations(30);
    inMilliseconds(benchmark::RegisterBenchmark("record/many", recordMany))->Iterations(4000);
    for (const std::size_t count : {std::size_t{1}, longRecording}) {
        inMilliseconds(benchmark::RegisterBenchmark(fmt::format("record/open/{}", count).c_str(), openFile, count));
        inMilliseconds(benchmark::RegisterBenchmark(fmt::format("record/seek/{}", count).c_str(), seek, count));
    }
}

} // namespace fragscope::test
