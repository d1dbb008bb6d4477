#pragma once

#include "engine/import/import.h"
#include "engine/monitor/collector.h"
#include "engine/trace/tracer.h"

#include <QString>

class QWidget;

namespace fragscope::gui {

// Small modal dialogs. Each gives nothing if the user cancels.

/// The width and ceiling of a dump or listing. `inferred` is what was taken for them.
std::optional<ImportOptions> askForAddressSpace(QWidget* parent, const Capture& inferred);

/// A command such as "ssh host".
std::optional<QString> askForRemoteCommand(QWidget* parent, const QString& last);

std::optional<CollectorOptions> askWhereToListen(QWidget* parent);

/// `command` is the one to offer, and becomes the one that was given.
std::optional<TracePlan> askWhatToTrace(QWidget* parent, QString& command);

} // namespace fragscope::gui
