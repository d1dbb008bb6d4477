#pragma once

#include "app/gui/state/notices.h"
#include "app/gui/state/session.h"
#include "engine/monitor/probe.h"

namespace fragscope::gui {

/// Knows how to reach again each process that was opened, and which of them have gone.
class Targets : public QObject {
    Q_OBJECT

public:
    Targets(const Session& session, Notices& notices, QObject* parent = nullptr);

    void add(Process process, ProbePtr machine);
    /// The process of the last capture shown, if it may still be there.
    std::optional<Process> current() const;

    /// Work for a Job: another capture, with pages.
    std::function<Result<CapturePtr>(Progress&)> rescan(const Process& process) const;
    /// Tells the user why that failed.
    void report(const Process& process, const Error& error);

Q_SIGNALS:
    void oneExited();

private:
    void dropUnusedMachines();
    ProbePtr machineOf(const Process& process) const;

    const Session& session_;
    Notices& notices_;
    std::vector<Process> gone_;
    /// Those on other machines.
    std::vector<std::pair<Process, ProbePtr>> remote_;
};

} // namespace fragscope::gui
