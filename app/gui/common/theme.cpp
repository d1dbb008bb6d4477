#include "app/gui/common/theme.h"

#include <QApplication>
#include <QDir>
#include <QFile>
#include <QFontDatabase>
#include <QIcon>
#include <QPainter>
#include <QPalette>
#include <QStyleFactory>

#include <mutex>

namespace fragscope::gui {
namespace {

constexpr Rgb troubleColour = 0xe08a00;

/// The portable archive brings them along, for a system that has none.
void loadOwnFonts() {
    for (const QFileInfo& file :
         QDir(QApplication::applicationDirPath() + "/../share/fragscope/fonts").entryInfoList(QDir::Files)) {
        QFontDatabase::addApplicationFont(file.filePath());
    }
}

QFont baseFont() {
    static std::once_flag loaded;
    std::call_once(loaded, loadOwnFonts);
    QFont base = QFontDatabase::systemFont(QFontDatabase::GeneralFont);
    base.setFamilies(QStringList("Inter") + base.families());
    // Ligatures would turn the x of "0x10" into a multiplication sign, and "---" into one line.
    base.setStyleStrategy(QFont::PreferNoShaping);
    return base;
}

QPalette paletteFor(const Theme& theme) {
    const Colours& colours = theme.colours();
    QPalette palette(theme.shade(0.04), toColor(colours.background));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText,
                            QPalette::ToolTipText}) {
        palette.setColor(role, toColor(colours.ink));
        palette.setColor(QPalette::Disabled, role, theme.shade(0.42));
    }
    palette.setColor(QPalette::Base, toColor(colours.background));
    palette.setColor(QPalette::ToolTipBase, toColor(colours.background));
    palette.setColor(QPalette::AlternateBase, theme.shade(0.03));
    palette.setColor(QPalette::PlaceholderText, toColor(colours.faintInk));
    palette.setColor(QPalette::Highlight, theme.tint(colours.selection, 0.24));
    palette.setColor(QPalette::Link, toColor(colours.selection));
    return palette;
}

QString styleSheetFor(const Theme& theme) {
    const Colours& colours = theme.colours();
    QFile file(":/window.qss");
    QString sheet = QString::fromUtf8(file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray());
    const std::initializer_list<std::pair<const char*, QColor>> names{{"@background", toColor(colours.background)},
                                                                      {"@ink", toColor(colours.ink)},
                                                                      {"@faint", toColor(colours.faintInk)},
                                                                      {"@accent", toColor(colours.selection)},
                                                                      {"@bar", theme.shade(0.04)},
                                                                      {"@hover", theme.shade(0.08)},
                                                                      {"@border", theme.shade(0.15)},
                                                                      {"@disabled", theme.shade(0.42)},
                                                                      {"@chosen", theme.tint(colours.selection, 0.14)},
                                                                      {"@good", theme.tint(colours.largestFree, 0.14)},
                                                                      {"@trouble", theme.tint(troubleColour, 0.2)}};
    for (const auto& [name, colour] : names) {
        sheet.replace(name, colour.name());
    }
    return sheet;
}

} // namespace

Theme::Theme() : systemIsDark_(QApplication::palette().window().color().lightness() < 128) {
    // Fusion is the one style that follows a palette on every system.
    QApplication::setStyle(QStyleFactory::create("Fusion"));
    // The window uses no icons from the desktop theme. Searching for one costs each filter box a thousand system calls.
    QIcon::setThemeSearchPaths({":/icons"});
}

Theme& Theme::current() {
    static Theme theme;
    return theme;
}

void Theme::apply(ThemeChoice choice) {
    const bool dark = choice == ThemeChoice::System ? systemIsDark_ : choice == ThemeChoice::Dark;
    colours_ = dark ? Colours::dark() : Colours::light();
    QApplication::setPalette(paletteFor(*this));
    qApp->setStyleSheet(styleSheetFor(*this));
    // Set the font last, since a new style restores the system's fonts for menus and tables.
    QApplication::setFont(baseFont());
    Q_EMIT changed();
}

QColor Theme::shade(double amount) const {
    return tint(colours_.ink, amount);
}

QColor Theme::tint(Rgb colour, double amount) const {
    return toColor(blend(colours_.background, colour, amount));
}

QFont Theme::font(double scale, QFont::Weight weight) {
    QFont result = QApplication::font();
    result.setPixelSize(qRound(QFontInfo(result).pixelSize() * scale));
    result.setWeight(weight);
    return result;
}

QFont Theme::monospace(double scale) {
    QFont result = font(scale * 0.95);
    result.setFamilies(QStringList("JetBrains Mono") + QFontDatabase::systemFont(QFontDatabase::FixedFont).families());
    result.setStyleHint(QFont::Monospace, result.styleStrategy());
    return result;
}

MapFonts Theme::mapFonts() {
    return {.title = font(1, QFont::DemiBold), .label = font(0.9, QFont::Medium), .ruler = monospace(0.92)};
}

void paintSwatch(QPainter& painter, QRect row, Rgb colour) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(toColor(blend(colour, Theme::current().colours().ink, 0.18)));
    painter.setBrush(toColor(colour));
    painter.drawRoundedRect(QRectF(row.left() + 0.5, row.center().y() - 4.5, 10, 10), 2, 2);
    painter.restore();
}

} // namespace fragscope::gui
