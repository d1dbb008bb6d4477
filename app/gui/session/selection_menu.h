#pragma once

class QMenu;

namespace fragscope::gui {

class ViewState;

/// Adds what can be done with the selection, wherever it was made. The actions follow a selection that arrives while
/// the menu is open.
void addSelectionActions(QMenu& menu, ViewState& viewState);

} // namespace fragscope::gui
