#pragma once

#include "app/gui/timeline/type_chart.h"

#include <QWidget>

class QComboBox;
class QLabel;

namespace fragscope::gui {

class LineChart;
class ViewState;
class Timeline;

/// The chart under the map, with its controls. It is hidden while there is no timeline.
class TimelineBar : public QWidget {
    Q_OBJECT

public:
    TimelineBar(ViewState& viewState, Timeline& timeline, QAction* play, QWidget* parent = nullptr);

private:
    void refresh();

    const ViewState& viewState_;
    Timeline& timeline_;
    QAction* play_;
    QComboBox* processes_;
    QLabel* hint_;
    LineChart* chart_;
    QAction* byType_;
    TypeChart types_;
};

} // namespace fragscope::gui
