#include "app/gui/trace/flame_page.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/trace/flame_view.h"
#include "engine/analysis/traces/makers.h"

#include <QAction>
#include <QBoxLayout>
#include <QScrollArea>
#include <QToolButton>

namespace fragscope::gui {

FlamePage::FlamePage(ViewState& viewState, QWidget* parent)
    : QWidget(parent), viewState_(viewState), view_(new FlameView),
      fromCallSites_(new QAction(tr("Call sites first"), this)) {
    fromCallSites_->setCheckable(true);
    fromCallSites_->setToolTip(tr("Put the functions that allocate at the top, and their callers below"));
    auto* const area = new QScrollArea;
    area->setWidget(view_);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    auto* const bar = new QHBoxLayout;
    bar->addWidget(faintLabel(tr("Double-click to zoom")), 1);
    bar->addWidget(quietButton(fromCallSites_));
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(bar);
    column->addWidget(area, 1);

    connect(fromCallSites_, &QAction::toggled, this, &FlamePage::rebuild);
    connect(view_, &FlameView::picked, this, &FlamePage::select);
    connect(view_, &FlameView::boxWanted, area,
            [area](QRectF box) { area->ensureVisible(0, qRound(box.center().y())); });
    connect(&viewState, &ViewState::selectionChanged, this, &FlamePage::highlightSelection);
}

void FlamePage::setMoment(const TracedMomentPtr& moment) {
    if (std::exchange(moment_, moment) != moment && isVisible()) {
        rebuild();
    }
}

void FlamePage::showEvent(QShowEvent* /*event*/) {
    moment_ != drawn_ ? rebuild() : highlightSelection();
}

void FlamePage::rebuild() {
    if (!moment_) {
        return;
    }
    const FlameRoot root = fromCallSites_->isChecked() ? FlameRoot::CallSite : FlameRoot::Outermost;
    buildJob_.start(
        [moment = moment_, root](Progress&) { return std::make_shared<const FlameGraph>(flameGraphOf(*moment, root)); },
        [this, moment = moment_](std::shared_ptr<const FlameGraph> graph) {
            drawn_ = moment;
            view_->setGraph(std::move(graph), moment->heap ? "block" : "mapping");
            highlightSelection();
        });
}

void FlamePage::select(std::size_t node) {
    selectJob_.start([moment = drawn_, graph = view_->graph(),
                      node](Progress&) { return rangesOfStacks(*moment, graph->stacksOf(graph->nodes[node])); },
                     [this](RangeSet ranges) { viewState_.selectAndReveal(std::move(ranges), this); });
}

void FlamePage::highlightSelection() {
    if (drawn_ && isVisible()) {
        highlightJob_.start([moment = drawn_, selection = viewState_.selection()](
                                Progress&) { return stacksWithin(*moment, *selection); },
                            [this](const std::vector<StackId>& stacks) { view_->highlight(stacks); });
    }
}

} // namespace fragscope::gui
