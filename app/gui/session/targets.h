#pragma once

#include "app/gui/common/notices.h"
#include "app/gui/session/document.h"
#include "engine/scan/probe.h"

namespace fragscope::gui {

/// Knows how to reach again each process that was opened, and which of them have gone.
class Targets : public QObject {
    Q_OBJECT

public:
    explicit Targets(const Document& document, QObject* parent = nullptr);

    void add(Process process, ProbePtr machine);
    /// The process of the last capture shown, if it may still be there.
    std::optional<Process> current() const;

    /// Work for a Job: another capture, with pages.
    std::function<Result<CapturePtr>(Progress&)> rescan(const Process& process) const;
    ProbePtr machineOf(const Process& process) const;

    /// Why that failed, or with no error, that it worked.
    void report(const Process& process, std::optional<Error> error);
    /// Null if its last scan worked.
    const Error* troubleWith(const Process& process) const;

Q_SIGNALS:
    void troubleChanged();

private:
    void dropUnusedMachines();

    const Document& document_;
    std::vector<std::pair<Process, Error>> troubles_;
    /// Those on other machines.
    std::vector<std::pair<Process, ProbePtr>> remote_;
};

} // namespace fragscope::gui
