#include "engine/monitor/recorder.h"

#include "engine/analysis/usage/history.h"
#include "engine/base/units.h"

#include <fmt/format.h>

#include <utility>

namespace fragscope {
namespace {

using Clock = std::chrono::steady_clock;

std::string nameWithPid(const Process& process) {
    return fmt::format("{} (pid {})", process.name, process.pid.value_or(0));
}

ScanRequest requestFor(const Process& process, Detail detail) {
    return {process.pid.value_or(0), detail, process.startTime, true};
}

/// If several processes have the name, this picks the oldest: a program's children often share its name for a moment.
Result<Process> restartedAs(Probe& probe, std::string_view name, Progress& progress) {
    return probe.list(progress).and_then([name](std::vector<ListedProcess>&& all) -> Result<Process> {
        std::erase_if(all, [name](const ListedProcess& listed) { return !isNamed(listed.process, name); });
        if (all.empty()) {
            return fail(Cause::TargetGone, {});
        }
        return std::ranges::min(all, {}, [](const ListedProcess& listed) { return listed.process.startTime; }).process;
    });
}

void put(Sample& sample, ProcessSample process) {
    std::erase_if(sample.processes, [&](const ProcessSample& other) { return other.key.pid == process.key.pid; });
    sample.processes.push_back(std::move(process));
}

} // namespace

Recorder::Recorder(ProbePtr probe, RecordPlan plan) : probe_(std::move(probe)), plan_(std::move(plan)) {
    std::ranges::transform(plan_.targets, std::back_inserter(targets_),
                           [](const ProcessChoice& choice) { return Target{choice}; });
}

bool Recorder::isDone() const {
    return started_ && !plan_.all &&
           std::ranges::all_of(targets_, [](const Target& target) { return target.choice.pid && !target.process; });
}

Result<Round> Recorder::takeRound(Progress& progress) {
    const auto start = Clock::now();
    auto sample = plan_.all ? sampleAll(*probe_, progress) : probe_->sampleMachine(progress);
    if (!sample) {
        return fail(sample.error());
    }
    Round round{.sample = std::move(*sample)};
    for (Target& target : targets_) {
        if (const auto visited = visit(target, round, progress); !visited) {
            return fail(visited.error());
        }
    }
    round.sample.sortProcesses();
    round.scanTime = Clock::now() - start;
    for (Target& target : targets_) {
        checkTriggers(target, round, progress);
    }
    started_ = true;
    return round;
}

Result<CapturePtr> Recorder::scan(Target& target, Progress& progress) {
    const auto scanOf = [&](const Process& process) {
        return probe_->scan(requestFor(process, plan_.detail), progress);
    };
    if (target.process) {
        return scanOf(*target.process);
    }
    if (target.choice.pid) {
        return started_ ? fail(Cause::TargetGone, {}) : scanOf({.pid = target.choice.pid});
    }
    const std::string& name = target.choice.name;
    return (started_ ? restartedAs(*probe_, name, progress) : findByName(*probe_, name, "process", progress))
        .and_then(scanOf);
}

Result<void> Recorder::visit(Target& target, Round& round, Progress& progress) {
    target.readings.reset();
    const auto capture = scan(target, progress);
    if (!capture) {
        const Error& error = capture.error();
        if (!started_ || error.cause == Cause::Cancelled) {
            return fail(error);
        }
        // Errors other than an exit may be temporary, as when a program is setuid for a moment, so recording goes on.
        if (error.cause != Cause::TargetGone && std::exchange(target.trouble, error.message) != error.message) {
            round.events.push_back(error.text());
        } else if (error.cause == Cause::TargetGone && target.process) {
            round.events.push_back(nameWithPid(*target.process) +
                                   (target.choice.pid ? " has exited." : " has exited. Waiting for it to restart."));
            target = {target.choice};
        }
        return {};
    }
    const Process& process = (*capture)->process();
    if (started_ && !target.process) {
        round.events.push_back(nameWithPid(process) + " has started.");
    }
    target.process = process;
    target.trouble.clear();
    const bool isNamedTwice = std::ranges::any_of(
        round.captures, [&](const TitledCapture& other) { return other.capture->process().isSameAs(process); });
    if (!isNamedTwice) {
        target.readings = readingsOf(summarize(**capture).figures);
        round.captures.push_back({*capture});
        put(round.sample, {keyOf(process), *target.readings});
    }
    return {};
}

// A trigger fires when its threshold is crossed, and not in every round after that, since full captures are large.
void Recorder::checkTriggers(Target& target, Round& round, Progress& progress) {
    if (!target.process || !target.readings) {
        return;
    }
    const Process& process = *target.process;
    const Readings<Gauge>& readings = *target.readings;
    const auto check = [&](bool& wasAcross, bool isAcross, const char* title, const std::string& why) {
        if (std::exchange(wasAcross, isAcross) || !isAcross) {
            return;
        }
        round.triggered = true;
        const auto full = probe_->scan(requestFor(process, std::max(plan_.detail, Detail::Pages)), progress);
        round.events.push_back(
            fmt::format("{}: {}. {}", nameWithPid(process), why, full ? "Took a full capture." : full.error().message));
        if (full) {
            round.captures.push_back({*full, title});
        }
    };
    const Bytes largest = readings[Gauge::LargestUsable].value_or(unlimited);
    const std::uint64_t mappings = readings[Gauge::Mappings].value_or(0);
    check(target.isBelowFree, largest < plan_.belowFree.value_or(0), "below-free",
          "the largest usable block is down to " + formatSize(largest));
    check(target.isAboveMappings, mappings > plan_.aboveMappings.value_or(unlimited), "above-mappings",
          "it has " + formatCount(mappings, "mapping"));
}

Duration backedOff(Duration asked, std::chrono::duration<double> scanTime) {
    return std::max(asked, std::chrono::ceil<Duration>(4 * scanTime));
}

} // namespace fragscope
