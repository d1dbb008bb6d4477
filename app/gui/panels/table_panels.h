#pragma once

#include "app/gui/panels/panel.h"

namespace fragscope::gui {

// The panels that are tables and nothing more.
Panel* makeSummaryPanel(Session& session);
Panel* makeModulesPanel(Session& session);
Panel* makeRegionsPanel(Session& session);

} // namespace fragscope::gui
