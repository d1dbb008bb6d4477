#pragma once

#include <QRect>

#include <vector>

namespace fragscope::gui {

/// Puts boxes side by side, and starts another line for one that does not fit.
class Flow {
public:
    Flow(int width, int lineHeight, int gap) : width_(width), lineHeight_(lineHeight), gap_(gap) {}

    void add(int boxWidth) {
        if (next_.x() > 0 && next_.x() + boxWidth > width_) {
            next_ = {0, next_.y() + lineHeight_};
        }
        boxes.emplace_back(next_, QSize(boxWidth, lineHeight_));
        next_.rx() += boxWidth + gap_;
    }

    std::vector<QRect> boxes;

private:
    int width_;
    int lineHeight_;
    int gap_;
    QPoint next_;
};

} // namespace fragscope::gui
