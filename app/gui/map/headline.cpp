#include "app/gui/map/headline.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"
#include "app/gui/session/view_state.h"
#include "engine/base/units.h"
#include "engine/report/table/table.h"

#include <QGridLayout>

namespace fragscope::gui {
namespace {

using Side = const Scene::Side&;

QString text(const Cell& cell, Format format = Format::Size) {
    return QString::fromStdString(displayText(cell, format));
}

/// If some space is unknown, the figures for used space cover only part of the process.
bool isPartial(Side side) {
    return !side.summary.figures.knowsLayout();
}

/// Counts all free blocks, as the Free space panel does. The summary's "free" row omits those with no usable space.
QString freeBlocks(Side side) {
    return toDisplay(formatCount(side.capture->regions().size() - side.summary.figures.regionCount, "free block"));
}

struct Figure {
    QString title;
    QString help;
    QString (*value)(Side);
    QString (*remark)(Side);
};

std::vector<Figure> figures() {
    return {
        {Headline::tr("Largest free block"),
         Headline::tr("The longest run of free addresses. Nothing larger can be allocated."),
         [](Side s) { return text(s.summary.figures.largestFree); },
         [](Side s) {
             if (isPartial(s)) {
                 return s.summary.figures.largestFree ? Headline::tr("as stated") : Headline::tr("not in the source");
             }
             return Headline::tr("%1 usable").arg(text(s.summary.figures.largestUsable));
         }},
        {Headline::tr("Total free"), Headline::tr("All free addresses, however scattered."),
         [](Side s) { return text(s.summary.figures.free); },
         [](Side s) { return Headline::tr("of %1").arg(text(s.capture->limits().ceiling)); }},
        {Headline::tr("Fragmentation"),
         Headline::tr(
             "The share of usable free space that is outside the largest block. A fresh process scores about 35%."),
         [](Side s) { return text(s.summary.figures.fragmentation(), Format::Share); },
         [](Side s) { return isPartial(s) ? QString() : freeBlocks(s); }},
        {Headline::tr("Committed"),
         Headline::tr("Memory that is accessible, not only reserved: private memory, images and mapped files."),
         [](Side s) { return text(s.summary.figures.committedIfKnown()); },
         [](Side s) {
             return isPartial(s) ? Headline::tr("at least")
                                 : Headline::tr("%1 reserved").arg(text(s.summary.figures.reserved()));
         }},
        {Headline::tr("Resident"), Headline::tr("The working set: what is in physical memory."),
         [](Side s) { return text(s.summary.figures.resident); },
         [](Side s) { return s.summary.figures.resident ? Headline::tr("in RAM") : Headline::tr("not known"); }},
        {Headline::tr("Mappings"),
         Headline::tr("Past vm.max_map_count, Linux refuses new mappings however much space is free."),
         [](Side s) {
             return text(s.summary.figures.mappingCount.value_or(s.summary.figures.regionCount), Format::Count);
         },
         [](Side s) {
             if (isPartial(s) && !s.summary.figures.mappingCount) {
                 return Headline::tr("at least");
             }
             const auto limit = s.capture->limits().mappingCount;
             return limit && limit != unlimited ? Headline::tr("of %1 allowed").arg(text(limit, Format::Count))
                                                : QString();
         }},
    };
}

} // namespace

Headline::Headline(ViewState& viewState, QWidget* parent) : QWidget(parent) {
    auto* const grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(0);
    int column = 0;
    for (const Figure& figure : figures()) {
        const std::array labels{new ElidedLabel, new ElidedLabel, new ElidedLabel};
        for (std::size_t row = 0; row < labels.size(); ++row) {
            labels[row]->setProperty("faint", row != 1);
            labels[row]->setToolTip(figure.help);
            grid->addWidget(labels[row], static_cast<int>(row), column);
        }
        grid->setColumnStretch(column++, 1);
        labels[0]->setText(figure.title);
        labels[1]->setFont(Theme::font(1.7, QFont::DemiBold));
        labels[1]->setObjectName(figure.title);
        connect(&viewState, &ViewState::sceneChanged, this, [&viewState, figure, labels] {
            if (const ScenePtr& scene = viewState.scene()) {
                const QString value = figure.value(scene->sides.back());
                const QString before = figure.value(scene->sides.front());
                const QString change = before == value ? tr("same as A") : tr("was %1").arg(before);
                labels[1]->setText(value);
                const bool bothUnknown = before == value && value == text({});
                labels[2]->setText(scene->diff && !bothUnknown ? change : figure.remark(scene->sides.back()));
            }
        });
    }
}

void Headline::resizeEvent(QResizeEvent* /*event*/) {
    auto* const grid = static_cast<QGridLayout*>(layout());
    const int fitting =
        width() / (fontMetrics().horizontalAdvance(tr("of 1,048,576 allowed")) + grid->horizontalSpacing());
    for (int column = 1; column < grid->columnCount(); ++column) {
        grid->setColumnStretch(column, column < fitting ? 1 : 0);
        for (int row = 0; row < grid->rowCount(); ++row) {
            grid->itemAtPosition(row, column)->widget()->setVisible(column < fitting);
        }
    }
}

} // namespace fragscope::gui
