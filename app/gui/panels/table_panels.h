#pragma once

#include "app/gui/panels/panel.h"

namespace fragscope::gui {

// The panels that are tables and nothing more.
Panel* makeSummaryPanel(ViewState& viewState);
Panel* makeModulesPanel(ViewState& viewState);
Panel* makeRegionsPanel(ViewState& viewState);

} // namespace fragscope::gui
