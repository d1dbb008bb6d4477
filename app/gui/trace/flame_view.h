#pragma once

#include "engine/analysis/traces/flame_graph.h"

#include <QWidget>

namespace fragscope::gui {

/// Draws a flame graph from the top down. A click picks a function, and a double click zooms to it. The arrow keys and
/// Enter do the same.
class FlameView : public QWidget {
    Q_OBJECT

public:
    explicit FlameView(QWidget* parent = nullptr);

    /// `things` is what is counted, such as "block".
    void setGraph(std::shared_ptr<const FlameGraph> graph, const char* things);
    const std::shared_ptr<const FlameGraph>& graph() const { return graph_; }
    /// Fades the functions that hold none of these stacks. With no stacks, none is faded.
    void highlight(std::span<const StackId> stacks);
    bool isFaded(std::size_t node) const { return !holds_.empty() && !holds_[node]; }
    /// Empty for a function that is outside the zoom.
    QRectF boxOf(std::size_t node) const;

Q_SIGNALS:
    void picked(std::size_t node);
    /// The keyboard has moved to a box that may be out of sight.
    void boxWanted(QRectF box);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int rowHeight() const { return fontMetrics().height() + 4; }
    std::optional<std::size_t> nodeAt(int depth, Bytes offset) const;
    std::optional<std::size_t> nodeAt(QPointF point) const;
    QString describe(std::size_t node) const;
    void pick(std::size_t node);

    std::shared_ptr<const FlameGraph> graph_;
    const char* things_ = "";
    /// The bytes that the width stands for.
    Range zoom_;
    std::size_t current_ = 0;
    std::vector<bool> holds_;
};

} // namespace fragscope::gui
