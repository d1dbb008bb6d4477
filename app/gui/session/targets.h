#pragma once

#include "app/gui/common/notices.h"
#include "app/gui/session/document.h"
#include "engine/scan/probe.h"

namespace fragscope::gui {

/// Remembers how to reach each process that was opened, and which of them have exited.
class Targets : public QObject {
    Q_OBJECT

public:
    explicit Targets(const Document& document, QObject* parent = nullptr);

    void add(Process process, ProbePtr machine);
    /// The process of the last capture shown, if it may still be running.
    std::optional<Process> current() const;

    /// Whether the process may still be running, and can be captured again.
    bool canRescan(const Process& process) const;
    /// Returns work for a Job that captures the process again, with pages. With `heap`, it reads the heap too.
    std::function<Result<CapturePtr>(Progress&)> rescan(const Process& process,
                                                        std::optional<LeakCheck> heap = {}) const;
    ProbePtr machineOf(const Process& process) const;

    /// Records the outcome of a scan: its error, or nullopt for success.
    void report(const Process& process, std::optional<Error> error);
    /// Null if the last scan of the process succeeded.
    const Error* troubleWith(const Process& process) const;

Q_SIGNALS:
    void troubleChanged();

private:
    void dropUnusedMachines();

    const Document& document_;
    std::vector<std::pair<Process, Error>> troubles_;
    /// The processes on other machines, each with its machine.
    std::vector<std::pair<Process, ProbePtr>> remote_;
};

} // namespace fragscope::gui
