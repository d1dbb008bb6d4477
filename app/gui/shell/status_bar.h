#pragma once

#include <QStatusBar>

class QLabel;

namespace fragscope::gui {

class Capturer;
class ViewState;

/// The address under the cursor, how much is in view, and the progress of a long scan or load.
class StatusBar : public QStatusBar {
    Q_OBJECT

public:
    StatusBar(ViewState& viewState, Capturer& capturer, QWidget* parent = nullptr);

    /// The text about the map is hidden while another page covers the map.
    void setMapShown(bool shown);

private:
    void addPointer(ViewState& viewState);
    void addProgress(Capturer& capturer);
    void addExtent(ViewState& viewState);

    QLabel* extent_;
};

} // namespace fragscope::gui
