#pragma once

#include <QWidget>

class QComboBox;

namespace fragscope::gui {

class LineChart;
class Document;
class Timeline;

/// The chart under the map, with its controls. It is hidden while there is no timeline.
class TimelineBar : public QWidget {
    Q_OBJECT

public:
    TimelineBar(Document& document, Timeline& timeline, QAction* play, QWidget* parent = nullptr);

private:
    void refresh();

    Document& document_;
    Timeline& timeline_;
    QAction* play_;
    QComboBox* processes_;
    LineChart* chart_;
};

} // namespace fragscope::gui
