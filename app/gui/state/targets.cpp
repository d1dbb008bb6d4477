#include "app/gui/state/targets.h"

#include "engine/source/source.h"

#include <fmt/core.h>

namespace fragscope::gui {

Targets::Targets(const Session& session, Notices& notices, QObject* parent)
    : QObject(parent), session_(session), notices_(notices) {
    connect(&session, &Session::capturesChanged, this, &Targets::dropUnusedMachines);
}

void Targets::dropUnusedMachines() {
    std::erase_if(remote_, [this](const auto& entry) {
        return std::ranges::none_of(session_.captures(), [&](const OpenCapture& open) {
            return open.capture->process().isSameAs(entry.first);
        });
    });
}

void Targets::add(Process process, ProbePtr machine) {
    if (machine != thisMachine()) {
        remote_.emplace_back(std::move(process), std::move(machine));
    }
}

std::optional<Process> Targets::current() const {
    if (session_.shown().empty()) {
        return std::nullopt;
    }
    const Process& process = session_.find(session_.shown().back())->capture->process();
    const bool isGone = std::ranges::any_of(gone_, [&](const Process& gone) { return gone.isSameAs(process); });
    return process.pid && process.startTime && !isGone ? std::optional(process) : std::nullopt;
}

ProbePtr Targets::machineOf(const Process& process) const {
    const auto found = std::ranges::find_if(remote_.rbegin(), remote_.rend(),
                                            [&](const auto& entry) { return entry.first.isSameAs(process); });
    return found == remote_.rend() ? thisMachine() : found->second;
}

std::function<Result<CapturePtr>(Progress&)> Targets::rescan(const Process& process) const {
    return [machine = machineOf(process), process](Progress& progress) -> Result<CapturePtr> {
        auto capture = captureProcess(*machine, {process.pid.value_or(0), Detail::Pages, process.startTime}, progress);
        if (capture && !(*capture)->process().isSameAs(process)) {
            return fail(Cause::TargetGone, {});
        }
        return capture;
    };
}

void Targets::report(const Process& process, const Error& error) {
    if (error.cause != Cause::TargetGone) {
        notices_.post(Topic::Target, error);
        return;
    }
    gone_.push_back(process);
    notices_.post(Topic::Target,
                  Error{error.cause, fmt::format("{} (pid {}) has exited.", process.name, process.pid.value_or(0)),
                        "Its last map stays here, and you can still save and compare it."});
    Q_EMIT oneExited();
}

} // namespace fragscope::gui
