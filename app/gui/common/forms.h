#pragma once

#include "app/gui/common/preferences.h"
#include "engine/import/import.h"
#include "engine/monitor/collector.h"
#include "engine/trace/tracer.h"

#include <QString>

class QWidget;

namespace fragscope::gui {

// Small modal dialogs. Each returns nullopt if the user cancels.

/// Asks for the bitness and ceiling of a dump or listing. `inferred` is the capture with the inferred values.
std::optional<ImportOptions> askForAddressSpace(QWidget* parent, const Capture& inferred);

/// Asks for a command that reaches another machine, such as "ssh host".
std::optional<QString> askForRemoteCommand(QWidget* parent, const QString& last);

std::optional<CollectorOptions> askWhereToListen(QWidget* parent);

/// Asks for a command that opens {file} at {line}.
std::optional<QString> askForEditor(QWidget* parent, const QString& last);

/// `choices` are offered as the defaults, and are set to what the user enters.
std::optional<TracePlan> askWhatToTrace(QWidget* parent, TraceChoices& choices);
/// Also asks for consent, since joining changes the process.
std::optional<TracePlan> askHowToJoin(QWidget* parent, const Process& process, TraceChoices& choices);

} // namespace fragscope::gui
