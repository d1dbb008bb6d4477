#include "engine/report/reports/trial_report.h"

#include "engine/report/table/table_builder.h"

#include <cmath>

namespace fragscope {

Report trialReport(const Trial& trial) {
    using Item = const TrialRun&;
    const auto gain = [baseline = trial.runs.front()](Item run) { return gainOf(run, baseline); };
    TableBuilder<TrialRun> rows("runs", "Runs", trial.runs);
    rows.column("allocator", "Allocator", Format::Text, &TrialRun::allocator);
    rows.column("peak_address_space_bytes", "Peak address space", Format::Size, &TrialRun::peakAddressSpace);
    rows.column("peak_resident_bytes", "Peak resident", Format::Size, &TrialRun::peakResident);
    rows.column("smallest_largest_free_bytes", "Largest block, lowest", Format::Size, &TrialRun::smallestLargestFree);
    rows.column("seconds", "Seconds", Format::Number,
                [](Item run) { return std::round(run.time.count() * 1000) / 1000; });
    rows.column("exit_status", "Exit", Format::Number, &TrialRun::exitStatus);
    rows.column("helps", "Helps", Format::Text, [gain](Item run) { return !gain(run).empty(); });
    rows.column("settled_resident_bytes", "Settled", Format::Size, &TrialRun::settledResident);
    rows.column("mean_resident_bytes", "Average", Format::Size, &TrialRun::meanResident);
    rows.column("final_resident_bytes", "At the end", Format::Size, &TrialRun::finalResident);
    rows.column("environment", "Environment", Format::Text, [](Item run) { return Cell::ifAny(run.environment); });
    rows.table.brief = {"allocator",
                        "peak_address_space_bytes",
                        "peak_resident_bytes",
                        "settled_resident_bytes",
                        "mean_resident_bytes",
                        "final_resident_bytes",
                        "smallest_largest_free_bytes",
                        "seconds",
                        "exit_status",
                        "helps"};
    const TrialRun* const winner = winnerOf(trial);
    const std::string environment = winner ? winner->environment : "";
    return {
        .heading = verdictOf(trial),
        .fields = {{"helps", "", Format::Text, winner != nullptr},
                   {"verdict", "", Format::Text, verdictOf(trial)},
                   {"winner", "", Format::Text, winner ? Cell(winner->allocator) : Cell()},
                   {"environment", environment.empty() ? "" : "Run it with", Format::Text, Cell::ifAny(environment)}},
        .tables = {rows.table}};
}

} // namespace fragscope
