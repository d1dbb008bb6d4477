#include "app/gui/panels/free_space_panel.h"

#include "app/gui/common/histogram.h"
#include "app/gui/common/plain_text.h"
#include "app/gui/panels/fit_box.h"
#include "engine/base/units.h"
#include "engine/report/reports/capture_tables.h"
#include "engine/report/reports/fit_report.h"

#include <QAction>
#include <QBoxLayout>

namespace fragscope::gui {
namespace {

/// Each previewed range slows every frame a little. A larger selection is still shown, but has no preview.
constexpr std::size_t mostRangesPreviewed = 2000;

/// A module's row also suggests a new base address, which takes the room of another column.
Table blockersForPanel(const CapturePtr& capture, std::vector<Blocker> blockers, const char* figure) {
    Table table = blockerTable(capture, std::move(blockers));
    table.brief = {"name", "size", figure, "suggested_base"};
    return table;
}

RangeSet rangesToLight(const Fit& fit) {
    return fit.limit ? rangesInTheWay(fit) : RangeSet(fit.places);
}

} // namespace

FreeSpacePanel::FreeSpacePanel(ViewState& viewState, QWidget* parent)
    : Panel(viewState, parent), fitBox_(new FitBox), caption_(faintLabel({})),
      histogram_(new Histogram(tr("Free blocks by size"))) {
    auto* const pages = new TablePages;
    freeBlocks_ = pages->add(makeTable({.name = tr("Free blocks"),
                                        .columns = {"start", "size", "usable_bytes", "above"},
                                        .stretch = "start",
                                        .bar = "size",
                                        .sortBy = "size",
                                        .descending = true,
                                        .emptyText = tr("No address is known to be free.")}),
                             tr("Free blocks"));
    blockers_ = pages->add(makeTable({.name = tr("Blockers"),
                                      .stretch = "name",
                                      .bar = "block_if_moved_bytes",
                                      .emptyText = tr("No movable allocation is known to lie beside free space.")}),
                           tr("All blockers"));
    inTheWay_ = pages->add(makeTable({.name = tr("In the way"), .stretch = "name"}));
    inTheWay_.choice->setVisible(false);

    column().addWidget(fitBox_);
    caption_->setObjectName("freeBlockCount");
    column().addWidget(caption_);
    column().addWidget(histogram_);
    column().addWidget(pages, 1);
    connect(histogram_, &Histogram::sizesPicked, this, &FreeSpacePanel::selectSizes);
    connect(fitBox_, &FitBox::edited, this, [this] { answer(true); });
    connect(pages, &TablePages::pageChanged, this, &FreeSpacePanel::showPreview);
    connect(&viewState, &ViewState::selectionChanged, this, &FreeSpacePanel::showPreview);
}

void FreeSpacePanel::present(const ScenePtr& /*scene*/, const Scene::Side& side) {
    const CapturePtr capture = side.capture;
    const auto work = [capture](Progress&) {
        auto blocks = std::make_shared<const std::vector<FreeBlock>>(freeBlocksOf(*capture));
        return std::pair(blocks, sizeHistogram(*blocks, capture->limits()));
    };
    job_.start(work, [this, capture, usable = side.summary.types[indexOf(Type::Free)].totals.regions](auto result) {
        blocks_ = result.first;
        caption_->setText(tr("%1 by size, %2 with usable space")
                              .arg(toDisplay(formatCount(blocks_->size(), "free block")),
                                   toDisplay(displayText(usable, Format::Count))));
        histogram_->setClasses(std::move(result.second));
        freeBlocks_.table->load([capture, blocks = blocks_] { return freeBlockTable(capture, *blocks); });
    });
    blockers_.table->load([capture] {
        return blockersForPanel(capture,
                                requireKnownFreeSpace(*capture) ? rankBlockers(*capture) : std::vector<Blocker>(),
                                "block_if_moved_bytes");
    });
    answer(false);
    showPreview();
}

void FreeSpacePanel::answer(bool asked) {
    const auto request = fitBox_->request();
    const CapturePtr capture = viewState().activeCapture();
    if (!request || !*request || !capture) {
        fitJob_.cancel();
        showNoFit(request && !*request ? toDisplay(request->error().text()) : QString());
        return;
    }
    fitJob_.start([capture, request = **request](Progress&) { return fitRequest(*capture, request); },
                  [this, capture, asked](const Result<Fit>& fit) {
                      fit ? showFit(capture, *fit, asked) : showNoFit(toDisplay(fit.error().text()));
                  });
}

void FreeSpacePanel::showFit(const CapturePtr& capture, const Fit& fit, bool asked) {
    QStringList assumptions;
    std::ranges::transform(fit.assumptions, std::back_inserter(assumptions), toDisplay);
    fitBox_->showAnswer(fit.limit ? FitBox::Verdict::DoesNotFit : FitBox::Verdict::Fits,
                        toDisplay(describe(*capture, fit)), assumptions.join(' '));

    const bool blocked = !fit.inTheWay.empty();
    if (blocked ? asked : inTheWay_.choice->isChecked()) {
        (blocked ? inTheWay_ : freeBlocks_).choice->setChecked(true);
    }
    inTheWay_.choice->setText(tr("Blocking this request (%L1)").arg(fit.inTheWay.size()));
    inTheWay_.choice->setVisible(blocked);
    inTheWay_.table->load([capture, blockers = fit.inTheWay] { return blockersForPanel(capture, blockers, "start"); });

    const bool wasLit = std::exchange(lit_, rangesToLight(fit)) == *viewState().selection();
    if (asked) {
        viewState().selectAndReveal(lit_);
    } else if (wasLit) {
        viewState().select(lit_);
    }
}

void FreeSpacePanel::showNoFit(const QString& text) {
    fitBox_->showAnswer(FitBox::Verdict::None, text);
    if (inTheWay_.choice->isChecked()) {
        freeBlocks_.choice->setChecked(true);
    }
    inTheWay_.choice->setVisible(false);
    if (!lit_.empty() && std::exchange(lit_, {}) == *viewState().selection()) {
        viewState().select({});
    }
}

void FreeSpacePanel::showPreview() {
    const CapturePtr capture = viewState().activeCapture();
    const RangeSet& selection = *viewState().selection();
    if (!capture || !isVisible() || selection.ranges().size() > mostRangesPreviewed) {
        viewState().setPreview({});
    } else if (selection == lit_ && !inTheWay_.choice->isVisible()) {
        viewState().setPreview(lit_);
    } else {
        viewState().setPreview(freeBlocks_.choice->isChecked() ? RangeSet() : blocksOpenedBy(*capture, selection));
    }
}

void FreeSpacePanel::showEvent(QShowEvent* event) {
    Panel::showEvent(event);
    showPreview();
}

void FreeSpacePanel::hideEvent(QHideEvent* event) {
    Panel::hideEvent(event);
    viewState().setPreview({});
}

void FreeSpacePanel::selectSizes(Bytes least, Bytes limit) {
    std::vector<Range> ranges;
    for (const FreeBlock& block : *blocks_) {
        if (block.range.size() >= least && block.range.size() < limit) {
            ranges.push_back(block.range);
        }
    }
    viewState().selectAndReveal(RangeSet(std::move(ranges)));
}

} // namespace fragscope::gui
