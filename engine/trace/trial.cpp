#include "engine/trace/trial.h"

#include "engine/analysis/usage/summary.h"
#include "engine/monitor/recorder.h"
#include "engine/trace/trial_variants.h"

#include <numeric>

namespace fragscope {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration lookInterval(20);

tl::unexpected<Error> failUnhooked(const std::string& obstacle) {
    return fail(Cause::BadInput, obstacle, "A trial needs the hook, to change the allocator.");
}

/// The resident size at each look.
using Sizes = std::vector<Bytes>;

/// The median of the second half. Nothing if the run was too short, or the size was still changing.
std::optional<Bytes> settledSizeOf(Sizes sizes) {
    const auto half = std::span(sizes).subspan(sizes.size() / 2);
    std::ranges::sort(half);
    if (half.size() < 4) {
        return std::nullopt;
    }
    const Bytes median = half[half.size() / 2];
    const Bytes spread = half[half.size() * 3 / 4] - half[half.size() / 4];
    return spread <= std::max(median / 20, mebibyte) ? std::optional(median) : std::nullopt;
}

std::optional<Bytes> meanOf(const Sizes& sizes) {
    constexpr std::size_t fewestLooks = 8;
    return sizes.size() < fewestLooks ? std::nullopt
                                      : std::optional(std::reduce(sizes.begin(), sizes.end()) / sizes.size());
}

void look(const HookedProcess& process, TrialRun& run, Sizes& resident, Progress& progress) {
    const Peaks peaks = process.peaks();
    run.peakAddressSpace = std::max(run.peakAddressSpace, peaks.addressSpace);
    run.peakResident = std::max(run.peakResident, peaks.resident);
    if (const auto capture =
            scanProcess({.pid = process.pid(), .detail = Detail::Layout, .withTotals = true}, progress)) {
        const Figures figures = summarize(**capture).figures;
        if (figures.resident) {
            resident.push_back(*figures.resident);
        }
        // Wine keeps no peak of the address space.
        run.peakAddressSpace = std::max(run.peakAddressSpace, std::optional(figures.used));
        run.smallestLargestFree =
            std::min(run.smallestLargestFree.value_or(unlimited), figures.largestUsable.value_or(0));
    }
}

// In a trial the hook sends no events. It pauses the program at exit, while the system can still report its peaks.
Result<TrialRun> measure(std::string name, HookedProcess& process, Progress& progress) {
    TrialRun run{std::move(name)};
    Sizes resident;
    std::string obstacle = process.obstacle();
    const auto start = Clock::now();
    for (auto due = Clock::time_point::max(); !process.exitStatus();) {
        process.read([&](const Record& record) {
            using enum hook::RecordType;
            if (record.heading.type == Start) {
                due = Clock::now();
            } else if (record.heading.type == Exit) {
                look(process, run, resident, progress);
                run.finalResident = resident.empty() ? std::nullopt : std::optional(resident.back());
                due = Clock::time_point::max();
            } else if (record.heading.type == Leave && record.word(0) != indexOf(hook::Obstacle::None)) {
                obstacle = describe(static_cast<hook::Obstacle>(record.word(0)), record.textAfter(1));
            }
        });
        if (progress.cancelled() || !obstacle.empty()) {
            return progress.cancelled() ? failCancelled() : failUnhooked(obstacle);
        }
        if (const auto now = Clock::now(); now >= due && !process.exitStatus()) {
            look(process, run, resident, progress);
            due = now + backedOff(lookInterval, Clock::now() - now);
        }
    }
    if (!run.peakAddressSpace) {
        return failUnhooked("The hook was never loaded into the program.");
    }
    run.time = Clock::now() - start;
    run.meanResident = meanOf(resident);
    run.settledResident = settledSizeOf(std::move(resident));
    run.exitStatus = process.exitStatus().value_or(0);
    return run;
}

} // namespace

Result<Trial> runTrial(const Launch& launch, const std::function<void(const std::string&)>& onRun, Progress& progress) {
    Trial trial;
    std::vector<TrialVariant> variants = variantsFor(launch);
    variants.insert(variants.begin(), {"default"});
    for (const TrialVariant& variant : variants) {
        if (!variant.isInstalled) {
            trial.missing.push_back(variant.name);
            continue;
        }
        onRun(variant.name);
        Launch changed = launch;
        std::ranges::copy(variant.environment, std::back_inserter(changed.environment));
        auto run = Injector::create(variant.options).and_then([&](const std::unique_ptr<Injector>& injector) {
            return injector->start(changed).and_then(
                [&](const HookedProcessPtr& process) { return measure(variant.name, *process, progress); });
        });
        if (!run) {
            return fail(run.error());
        }
        trial.runs.emplace_back(std::move(*run)).environment = variant.shellWords;
    }
    return trial;
}

} // namespace fragscope
