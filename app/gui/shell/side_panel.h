#pragma once

#include <QWidget>

class QTabWidget;

namespace fragscope::gui {

class Capturer;
class FindingsPanel;
class ViewState;
struct Actions;

/// The tabs beside the map, and under them the sum of what is selected.
class SidePanel : public QWidget {
    Q_OBJECT

public:
    SidePanel(ViewState& viewState, Capturer& capturer, const Actions& actions, QWidget* parent = nullptr);

    QTabWidget& tabs() const { return *tabs_; }
    void showFindings();

private:
    /// That of the tab `trace` works only while there is a trace.
    void addShortcuts(int trace);
    void turnTo(int tab);

    QTabWidget* tabs_;
    FindingsPanel* findings_;
    bool comparing_ = false;
};

} // namespace fragscope::gui
