#pragma once

#include "app/gui/common/chart_data.h"
#include "render/palette.h"

#include <QWidget>

namespace fragscope::gui {

/// Lines and stacked layers over time, under a legend that gives their values at the pointer.
class LineChart : public QWidget {
    Q_OBJECT

public:
    /// With EachOwn, only the line picked in the legend is drawn, from its own minimum to its own maximum. This suits
    /// figures as different as 128 TiB free and 200 mappings.
    enum class Scaling : std::uint8_t { Shared, EachOwn };

    struct Marker {
        std::size_t point = 0;
        QString label;
    };

    LineChart(const QString& name, Scaling scaling, QWidget* parent = nullptr);

    void setData(ChartDataPtr lines);
    /// While the pointer is off the chart, the legend shows the values at the last marker.
    void setMarkers(std::vector<Marker> markers);
    /// The current text of the legend.
    QString legendText() const;
    QPoint positionOf(std::size_t point) const;
    QSize sizeHint() const override;

Q_SIGNALS:
    /// A point was picked by click, drag or arrow key. `other` is true with Shift or the right button.
    void picked(std::size_t point, bool other);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    std::size_t pointCount() const { return data_ ? data_->times.size() : 0; }
    bool sharesAxis() const { return scaling_ == Scaling::Shared || data_->hasOneAxis; }
    Rgb colourOf(std::size_t series) const;
    std::size_t pointShown() const;
    QString entryText(std::size_t series) const;
    std::vector<QRect> legendRects() const;
    QRect plot() const;
    std::pair<double, double> boundsOf(std::size_t series) const;
    double xOf(std::size_t point, QRect area) const;
    std::size_t pointAt(int x) const;

    void paintLegend(QPainter& painter) const;
    void paintAxes(QPainter& painter, QRect area) const;
    void paintLayers(QPainter& painter, QRect area) const;
    void paintLine(QPainter& painter, QRect area, std::size_t series) const;
    void paintMarkers(QPainter& painter, QRect area) const;
    void onMouse(const QMouseEvent& event);
    bool onKey(const QKeyEvent& event);

    Scaling scaling_;
    ChartDataPtr data_;
    std::vector<Marker> markers_;
    std::size_t lead_ = 0;
    std::optional<int> pointerX_;
};

} // namespace fragscope::gui
