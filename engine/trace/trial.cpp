#include "engine/trace/trial.h"

#include "engine/analysis/usage/summary.h"
#include "engine/monitor/recorder.h"

namespace fragscope {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration lookInterval(20);

tl::unexpected<Error> failUnhooked(const std::string& obstacle) {
    return fail(Cause::BadInput, obstacle, "A trial needs the hook, to change the allocator.");
}

void look(const HookedProcess& process, TrialRun& run, Progress& progress) {
    const Peaks peaks = process.peaks();
    run.peakAddressSpace = std::max(run.peakAddressSpace, peaks.addressSpace);
    run.peakResident = std::max(run.peakResident, peaks.resident);
    if (const auto capture = scanProcess({process.pid(), Detail::Layout}, progress)) {
        const Figures figures = summarize(**capture).figures;
        // Wine keeps no peak of the address space.
        run.peakAddressSpace = std::max(run.peakAddressSpace, std::optional(figures.used));
        run.smallestLargestFree =
            std::min(run.smallestLargestFree.value_or(unlimited), figures.largestUsable.value_or(0));
    }
}

// In a trial the hook sends no events. It pauses the program at exit, while the system can still report its peaks.
Result<TrialRun> measure(std::string name, HookedProcess& process, Progress& progress) {
    TrialRun run{std::move(name)};
    std::string obstacle = process.obstacle();
    const auto start = Clock::now();
    for (auto due = Clock::time_point::max(); !process.exitStatus();) {
        process.read([&](const Record& record) {
            using enum hook::RecordType;
            if (record.heading.type == Start) {
                due = Clock::now();
            } else if (record.heading.type == Exit) {
                look(process, run, progress);
                due = Clock::time_point::max();
            } else if (record.heading.type == Leave && record.word(0) != indexOf(hook::Obstacle::None)) {
                obstacle = describe(static_cast<hook::Obstacle>(record.word(0)), record.textAfter(1));
            }
        });
        if (progress.cancelled() || !obstacle.empty()) {
            return progress.cancelled() ? failCancelled() : failUnhooked(obstacle);
        }
        if (const auto now = Clock::now(); now >= due && !process.exitStatus()) {
            look(process, run, progress);
            due = now + backedOff(lookInterval, Clock::now() - now);
        }
    }
    if (!run.peakAddressSpace) {
        return failUnhooked("The hook was never loaded into the program.");
    }
    run.time = Clock::now() - start;
    run.exitStatus = process.exitStatus().value_or(0);
    return run;
}

} // namespace

Result<Trial> runTrial(const Launch& launch, const std::function<void(const std::string&)>& onRun, Progress& progress) {
    Trial trial;
    std::vector<std::pair<std::string, Launch>> launches{{"default", launch}, {"low-frag", launch}};
    launches.back().second.options = hook::option::lowFrag;
    for (const auto& [name, path] : allocatorsFor(launch)) {
        if (path.empty()) {
            trial.missing.push_back(name);
        } else {
            launches.emplace_back(name, launch).second.allocator = path;
        }
    }
    for (const auto& each : launches) {
        onRun(each.first);
        auto run = HookedProcess::start(each.second).and_then([&](const std::unique_ptr<HookedProcess>& process) {
            return measure(each.first, *process, progress);
        });
        if (!run) {
            return fail(run.error());
        }
        trial.runs.push_back(std::move(*run));
    }
    return trial;
}

} // namespace fragscope
