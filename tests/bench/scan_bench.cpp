#include "tests/bench/benchmarks.h"
#include "tests/support/target.h"

#include <benchmark/benchmark.h>

namespace fragscope::test {

Pid largeTarget() {
    static const auto target = [] {
        auto made = std::make_unique<Target>();
        // With a gap beside each mapping there are twice as many regions, and the kernel has no more to write.
        const Range stripes = made->map(120'000 * page);
        for (Address at = stripes.start; at < stripes.end; at += 2 * page) {
            made->ask("unmap {} {}", at, page);
        }
        const Range resident = made->map(2 * gibibyte);
        made->ask("touch {} {}", resident.start, resident.size());
        const Range sparse = made->map(1024 * gibibyte, "---");
        for (Address at = sparse.start; at < sparse.end; at += 16 * gibibyte) {
            made->ask("protect {} {} rw-", at, page);
            made->ask("touch {} {}", at, page);
        }
        return made;
    }();
    return target->pid();
}

namespace {

/// The whole program, from start to exit, with its output thrown away. `command` is for the shell, with the pid as $1.
void timeCommand(benchmark::State& state, const std::string& command) {
    const std::vector<std::string> words{"sh", "-c", "exec " + command + " > /dev/null", productPath("fragscope-cli"),
                                         std::to_string(largeTarget())};
    while (state.KeepRunning()) {
        if (const Outcome outcome = runProgram(words); outcome.status != 0) {
            state.SkipWithError(outcome.err.c_str());
        }
    }
}

} // namespace

void registerScanBenchmarks() {
    const std::initializer_list<std::pair<const char*, std::string>> commands{
        {"scan/cat maps", "cat /proc/$1/maps"},
        {"scan/summary --detail layout", R"("$0" summary $1 --detail layout)"},
        {"scan/cat smaps", "cat /proc/$1/smaps"},
        {"scan/summary", R"("$0" summary $1)"},
        {"scan/summary --detail pages", R"("$0" summary $1 --detail pages)"},
        {"scan/explain", R"("$0" explain $1)"},
        {"scan/pmap -x", "pmap -x $1"},
        {"scan/pmap -X", "pmap -X $1"}};
    for (const auto& [name, command] : commands) {
        benchmark::RegisterBenchmark(name, timeCommand, command)
            ->Unit(benchmark::kMillisecond)
            ->UseRealTime()
            ->MinTime(3);
    }
}

} // namespace fragscope::test
