#pragma once

#include "app/gui/common/preferences.h"
#include "render/view/map_frame.h"

#include <QObject>

namespace fragscope::gui {

/// The window's colours and fonts. It is a singleton, because it styles the whole application.
class Theme : public QObject {
    Q_OBJECT

public:
    static Theme& current();

    void apply(ThemeChoice choice);

    const Colours& colours() const { return colours_; }
    /// The background blended towards the text colour by `amount`: 0.04 for a bar, 0.15 for a border.
    QColor shade(double amount) const;
    /// The background with a little of `colour` in it.
    QColor tint(Rgb colour, double amount) const;

    static QFont font(double scale = 1, QFont::Weight weight = QFont::Normal);
    static QFont monospace(double scale = 1);
    static MapFonts mapFonts();

Q_SIGNALS:
    void changed();

private:
    Theme();

    bool systemIsDark_;
    Colours colours_ = Colours::light();
};

/// The small rounded square that stands for a colour in legends and tables, centred on the left of `row`.
void paintSwatch(QPainter& painter, QRect row, Rgb colour);
constexpr int swatchWidth = 17;

} // namespace fragscope::gui
