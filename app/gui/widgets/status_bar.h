#pragma once

#include <QStatusBar>

class QLabel;

namespace fragscope::gui {

class Capturer;
class Session;

/// The address under the cursor, how much is in view, and the progress of a long scan or load.
class StatusBar : public QStatusBar {
    Q_OBJECT

public:
    StatusBar(Session& session, Capturer& capturer, QWidget* parent = nullptr);

    /// What it says of the map goes when another page covers that.
    void setMapShown(bool shown);

private:
    void addPointer(Session& session);
    void addProgress(Capturer& capturer);
    void addExtent(Session& session);

    QLabel* extent_;
};

} // namespace fragscope::gui
