#pragma once

#include <QWidget>

class QComboBox;

namespace fragscope::gui {

class LineChart;
class Session;
class Timeline;

/// The chart under the map, with its controls. It is hidden while there is no timeline.
class TimelineBar : public QWidget {
    Q_OBJECT

public:
    TimelineBar(Session& session, Timeline& timeline, QAction* play, QWidget* parent = nullptr);

private:
    void refresh();

    Session& session_;
    Timeline& timeline_;
    QAction* play_;
    QComboBox* processes_;
    LineChart* chart_;
};

} // namespace fragscope::gui
