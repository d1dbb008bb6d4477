#pragma once

#include "render/palette.h"

#include <QWidget>

namespace fragscope::gui {

/// Explains the map's colours and marks. It wraps onto more lines when space is short.
class Legend : public QWidget {
    Q_OBJECT

public:
    explicit Legend(QWidget* parent = nullptr);

    void setContent(const std::vector<LegendEntry>& colours, bool folded, bool comparing);

    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    enum class Mark : std::uint8_t { Fill, Outline, Hatch, Ring };
    struct Item {
        QString name;
        Mark mark = Mark::Fill;
        Rgb colour = 0;
    };

    std::vector<QRect> layOut(int width) const;

    std::vector<Item> items_;
};

} // namespace fragscope::gui
