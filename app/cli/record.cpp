#include "app/cli/record_outputs.h"
#include "engine/base/units.h"
#include "engine/os/program.h"
#include "engine/os/subprocess.h"

#include <fmt/core.h>

#include <thread>

namespace fragscope::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// How soon Ctrl+C is noticed.
constexpr Duration longestNap(100);

struct Pace {
    Duration every = std::chrono::seconds(1);
    std::optional<Duration> length;
};

Result<Pace> paceFrom(const Arguments& arguments) {
    Pace pace;
    return readOption(arguments, "--every", parseDuration, pace.every)
        .and_then([&] { return readOption(arguments, "--for", parseDuration, pace.length); })
        .map([&] { return pace; });
}

Result<std::uint64_t> parseCount(std::string_view text) {
    if (const auto count = parseNumber<std::uint64_t>(text)) {
        return *count;
    }
    return fail(Cause::BadInput, fmt::format(R"("{}" is not a count.)", text), "Write it in digits alone.");
}

Result<RecordPlan> planFrom(const Arguments& arguments) {
    RecordPlan plan{.all = arguments.has("--all"),
                    .detail = enumNamed<Detail>(arguments.value("--detail")).value_or(Detail::Layout)};
    for (const std::string& source : arguments.values("SOURCE")) {
        const auto choice = parseProcessChoice(source);
        if (!choice) {
            return fail(choice.error());
        }
        plan.targets.push_back(*choice);
    }
    const bool hasTargets = !plan.targets.empty() || arguments.has("COMMAND");
    if (!hasTargets && !plan.all) {
        return fail(Cause::BadInput, "There is nothing to record.",
                    "Give pids or names, --all, or a command after --.");
    }
    if (!hasTargets && (arguments.has("--below-free") || arguments.has("--above-mappings"))) {
        return fail(Cause::BadInput, "Triggers need maps, and --all takes none.",
                    "Also give the pids or names to watch.");
    }
    if (arguments.has("COMMAND") && arguments.has("--via")) {
        return fail(Cause::BadInput, "A command is launched on this machine, so it does not go with --via.");
    }
    return readOption(arguments, "--below-free", parseSize, plan.belowFree)
        .and_then([&] { return readOption(arguments, "--above-mappings", parseCount, plan.aboveMappings); })
        .map([&] { return plan; });
}

/// The loop: take a round, write it, wait.
class Session {
public:
    Session(Recorder& recorder, RecordOutputs& outputs, Pace pace)
        : recorder_(recorder), outputs_(outputs), pace_(pace) {}

    Result<void> run() {
        const auto end = pace_.length ? start_ + *pace_.length : Clock::time_point::max();
        for (auto due = start_;; waitUntil(due)) {
            const auto round = recorder_.takeRound(interruption());
            if (!round) {
                return interruption().cancelled() ? Result<void>() : fail(round.error());
            }
            due = std::max(due + intervalAfter(*round), Clock::now());
            const bool isLast = recorder_.isDone() || due > end;
            if (const auto written = outputs_.write(*round, isLast, status_); !written) {
                return written;
            }
            account(*round);
            if (isLast) {
                waitUntil(recorder_.isDone() ? start_ : end);
                return {};
            }
        }
    }

    bool wasTriggered() const { return triggers_ > 0; }

    Report report() {
        status_.clear();
        const Seconds meanScan = scanTime_ / std::max<std::size_t>(rounds_, 1);
        return {.heading = fmt::format("Recorded {} and {} in {}. A round's scan took {} on average.{}",
                                       formatCount(rounds_, "round"), formatCount(captures_, "capture"),
                                       formatDuration(Clock::now() - start_), formatDuration(meanScan),
                                       wasTriggered() ? " A trigger fired." : ""),
                .fields = {{"round_count", "", Format::Count, rounds_},
                           {"capture_count", "", Format::Count, captures_},
                           {"triggered", "", Format::Text, wasTriggered()},
                           {"scan_seconds", "", Format::Number, meanScan.count()},
                           {"interval_seconds", "", Format::Number, Seconds(interval_).count()}}};
    }

private:
    Duration intervalAfter(const Round& round) {
        interval_ = backedOff(pace_.every, round.scanTime);
        // Again only when it has doubled, or a scan that is near the mark would fill the screen.
        if (interval_ > pace_.every && interval_ >= 2 * announced_) {
            announced_ = interval_;
            status_.say(fmt::format("A scan took {}, over a quarter of the interval, so it backs off to {}.",
                                    formatDuration(round.scanTime), formatDuration(interval_)));
        }
        return interval_;
    }

    void account(const Round& round) {
        ++rounds_;
        captures_ += round.captures.size();
        triggers_ += round.triggered ? 1 : 0;
        scanTime_ += round.scanTime;
        for (const std::string& event : round.events) {
            status_.say(event);
        }
        const auto& processes = round.sample.processes;
        std::string figures = fmt::format("{} processes", processes.size());
        if (const auto largest = processes.size() == 1 ? processes[0].readings[Gauge::LargestUsable] : std::nullopt) {
            figures = fmt::format("{} used, largest block {}",
                                  formatSize(processes[0].readings[Gauge::Virtual].value_or(0)), formatSize(*largest));
        }
        status_.show(fmt::format("Round {}: {}, scan {}", rounds_, figures, formatDuration(round.scanTime)));
    }

    static void waitUntil(Clock::time_point due) {
        while (!interruption().cancelled() && Clock::now() < due) {
            std::this_thread::sleep_until(std::min(due, Clock::now() + longestNap));
        }
    }

    Recorder& recorder_;
    RecordOutputs& outputs_;
    Pace pace_;
    StatusLine status_;
    Clock::time_point start_ = Clock::now();
    Duration interval_{};
    Duration announced_{};
    std::size_t rounds_ = 0;
    std::size_t captures_ = 0;
    std::size_t triggers_ = 0;
    Seconds scanTime_{};
};

/// A large process loses its map some time before it has a status.
std::optional<int> exitStatusOf(Subprocess& command, bool isEnding) {
    const auto patience = Clock::now() + std::chrono::seconds(isEnding ? 5 : 0);
    while (!command.exitStatus() && Clock::now() < patience) {
        std::this_thread::sleep_for(Duration(10));
    }
    return command.exitStatus();
}

Result<ExitStatus> record(const Arguments& arguments, const ProbePtr& probe, RecordPlan plan, Pace pace,
                          RecordOutputs& outputs) {
    catchInterruptions();
    std::unique_ptr<Subprocess> launched;
    if (arguments.has("COMMAND")) {
        using enum Subprocess::Streams;
        auto started = Subprocess::start(arguments.values("COMMAND"), {arguments.has("--json") ? Aside : Inherited});
        if (!started) {
            return fail(started.error());
        }
        launched = std::move(*started);
        plan.targets.push_back({launched->pid()});
    }
    Recorder recorder(probe, std::move(plan));
    Session session(recorder, outputs, pace);
    const auto ran = session.run();
    const auto finished = outputs.finish();
    Report report = session.report();
    report.fields.push_back({"exit_status", "", Format::Count, Cell()});
    if (const auto status = launched ? exitStatusOf(*launched, recorder.isDone()) : std::nullopt) {
        const std::string ending = fmt::format("The command exited with status {}", *status);
        if (!ran && ran.error().cause == Cause::TargetGone) {
            return fail(Cause::TargetGone, ending + " before it could be captured.");
        }
        report.heading += ' ' + ending + '.';
        report.fields.back().value = *status;
    }
    return (ran ? finished : ran).and_then([&] { return print(report, arguments); }).map([&](ExitStatus printed) {
        return session.wasTriggered() ? ExitStatus::NegativeAnswer : printed;
    });
}

Result<ExitStatus> run(const Arguments& arguments) {
    return planFrom(arguments).and_then([&](const RecordPlan& plan) {
        return paceFrom(arguments).and_then([&](Pace pace) {
            return RecordOutputs::open(arguments).and_then([&](RecordOutputs&& outputs) {
                return probeFor(arguments).and_then(
                    [&](const ProbePtr& probe) { return record(arguments, probe, plan, pace, outputs); });
            });
        });
    });
}

} // namespace

Command recordCommand() {
    using enum Parameter::Arity;
    std::vector<Parameter> parameters{
        {"SOURCE", Any, "A pid, or a process name, which is followed through restarts"},
        {"COMMAND", AfterDashes, "A command to launch and record. It is ended with the recording"},
        {"--all", Flag, "Record the sizes of every process, without their maps"},
        {"--every", Optional, "The interval (default: 1s)", "TIME"},
        {"--for", Optional, "Stop after this long (default: at Ctrl+C, or when the targets have exited)", "TIME"},
        {"--detail", Optional, "How much of each map to read (default: layout)", "LEVEL", choicesOf<Detail>()},
        {"--below-free", Optional, "Take a full capture, and exit with 1, if the largest usable block falls below this",
         "SIZE"},
        {"--above-mappings", Optional, "The same if there are more mappings than this", "COUNT"},
        viaOption(),
        {"--json", Flag,
         "Print the closing figures as JSON. A command then gets no input, and writes to standard error"}};
    std::ranges::move(RecordOutputs::parameters(), std::back_inserter(parameters));
    return {"record", "Capture processes at an interval", std::move(parameters), run};
}

} // namespace fragscope::cli
