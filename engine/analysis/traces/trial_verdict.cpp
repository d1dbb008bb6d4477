#include "engine/analysis/traces/trial_verdict.h"

#include "engine/analysis/usage/holders.h"
#include "engine/base/text.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

constexpr double leastChange = 0.1;
/// A small program's figures swing by more than a tenth from run to run.
constexpr Bytes leastDifference = 4 * mebibyte;

/// The change as a share of `before`, or 0 if it is too small to count.
double changeOf(std::optional<Bytes> before, std::optional<Bytes> after) {
    if (!before || !after || std::max(*before, *after) - std::min(*before, *after) < leastDifference) {
        return 0;
    }
    const double change = static_cast<double>(*after) / static_cast<double>(std::max<Bytes>(*before, 1)) - 1;
    return std::abs(change) < leastChange ? 0 : change;
}

} // namespace

std::string gainOf(const TrialRun& run, const TrialRun& baseline) {
    if (run.exitStatus != baseline.exitStatus) {
        return run.exitStatus == 0 ? "the command no longer fails" : "";
    }
    const double space = changeOf(baseline.peakAddressSpace, run.peakAddressSpace);
    const double resident = changeOf(baseline.peakResident, run.peakResident);
    const double block = changeOf(baseline.smallestLargestFree, run.smallestLargestFree);
    const double settled = changeOf(baseline.settledResident, run.settledResident);
    const double mean = changeOf(baseline.meanResident, run.meanResident);
    const double last = changeOf(baseline.finalResident, run.finalResident);
    // Allocators reserve freely where there is room, so more address space is no loss unless it costs free space.
    if (resident > 0 || settled > 0 || mean > 0 || (block < 0 && baseline.smallestLargestFree < 4 * gibibyte)) {
        return {};
    }
    std::vector<std::string> gains;
    if (space < 0) {
        gains.push_back(formatShare(-space) + " less address space");
    }
    if (resident < 0) {
        gains.push_back(formatShare(-resident) + " less resident");
    }
    if (settled < resident - leastChange) {
        gains.push_back(fmt::format("{} resident against {} once it has settled",
                                    formatSize(run.settledResident.value_or(0)),
                                    formatSize(baseline.settledResident.value_or(0))));
    }
    // A quicker run spends less of its time at the start, so the average alone needs a clearer gain.
    if (gains.empty() && mean < -2 * leastChange) {
        gains.push_back(formatShare(-mean) + " less resident on average");
    }
    if (last < std::min(resident, settled) - leastChange) {
        gains.push_back(fmt::format("{} resident against {} at the end", formatSize(run.finalResident.value_or(0)),
                                    formatSize(baseline.finalResident.value_or(0))));
    }
    // In a 64-bit space the largest block depends on where the modules happened to land.
    if (block > 0 && baseline.smallestLargestFree < 4 * gibibyte) {
        gains.push_back(fmt::format("a free block of {} against {}", formatSize(run.smallestLargestFree.value_or(0)),
                                    formatSize(baseline.smallestLargestFree.value_or(0))));
    }
    return listInWords(gains);
}

const TrialRun* winnerOf(const Trial& trial) {
    const auto costOf = [](const TrialRun& run) {
        const Bytes peak = run.peakResident.value_or(0);
        return peak + run.settledResident.value_or(run.meanResident.value_or(peak)) + run.finalResident.value_or(peak);
    };
    const TrialRun* best = nullptr;
    for (const TrialRun& run : trial.runs) {
        // The simplest settings are tried first, so a later one must be clearly better.
        const bool isBetter =
            best == nullptr ||
            (run.exitStatus == best->exitStatus ? changeOf(costOf(*best), costOf(run)) < 0 : run.exitStatus == 0);
        best = isBetter && !gainOf(run, trial.runs.front()).empty() ? &run : best;
    }
    return best;
}

std::string verdictOf(const Trial& trial) {
    std::string verdict;
    for (const TrialRun& run : trial.runs) {
        if (const std::string gain = gainOf(run, trial.runs.front()); !gain.empty()) {
            verdict += fmt::format("{}{} helps: {}.", verdict.empty() ? "" : " ", run.allocator, gain);
        }
    }
    if (verdict.empty()) {
        verdict = "Nothing helps: no allocator or setting did 10% better than the default on one figure without doing "
                  "worse on another. Child processes are not measured.";
    }
    if (std::ranges::none_of(trial.runs, [](const TrialRun& run) { return run.exitStatus == 0; })) {
        verdict += " The command failed every time.";
    }
    if (!trial.missing.empty()) {
        verdict += fmt::format(" Not installed for this program: {}.", listInWords(trial.missing));
    }
    const TrialRun* const winner = winnerOf(trial);
    return winner ? fmt::format("{} The best is {}.", verdict, winner->allocator) : verdict;
}

} // namespace fragscope
