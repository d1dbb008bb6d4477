#include "app/gui/shell/side_panel.h"

#include "app/gui/common/actions.h"
#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"
#include "app/gui/panels/diff_panel.h"
#include "app/gui/panels/findings_panel.h"
#include "app/gui/panels/free_space_panel.h"
#include "app/gui/panels/heap_panel.h"
#include "app/gui/panels/inspector_panel.h"
#include "app/gui/panels/sql_panel.h"
#include "app/gui/panels/table_panels.h"
#include "app/gui/trace/trace_panel.h"
#include "engine/base/units.h"

#include <QAction>
#include <QBoxLayout>
#include <QShortcut>
#include <QTabWidget>

namespace fragscope::gui {
namespace {

QString selectionSum(const ViewState& viewState) {
    if (!viewState.scene() || viewState.selection()->empty()) {
        return SidePanel::tr("Nothing selected");
    }
    const Totals totals = totalsOf(*viewState.activeCapture(), *viewState.selection());
    const auto size = [](const Cell& bytes) { return toDisplay(displayText(bytes, Format::Size)); };
    const QString resident = totals.resident ? SidePanel::tr(" · %1 resident").arg(size(totals.resident)) : QString();
    return SidePanel::tr("Selected: %1 in %2 · %3 committed%4")
        .arg(size(totals.size), toDisplay(formatCount(totals.regions, "block")), size(totals.committed), resident);
}

} // namespace

SidePanel::SidePanel(ViewState& viewState, Capturer& capturer, const Actions& actions, QWidget* parent)
    : QWidget(parent), tabs_(new QTabWidget), findings_(new FindingsPanel(viewState)) {
    auto* const diff = new DiffPanel(viewState, actions);
    tabs_->setAccessibleName(tr("Panels"));
    tabs_->addTab(makeSummaryPanel(viewState), tr("Summary"));
    const int findings = tabs_->addTab(findings_, tr("Findings"));
    tabs_->addTab(new HeapPanel(viewState, capturer), tr("Heap"));
    tabs_->addTab(new FreeSpacePanel(viewState), tr("Free space"));
    tabs_->addTab(makeModulesPanel(viewState), tr("Modules"));
    const int regions = tabs_->addTab(makeRegionsPanel(viewState), tr("Regions"));
    tabs_->addTab(diff, tr("Diff"));
    tabs_->addTab(new SqlPanel(viewState), tr("SQL"));
    const int trace = tabs_->addTab(new TracePanel(viewState), tr("Trace"));
    tabs_->setTabVisible(trace, false);

    addShortcuts(trace);
    // It shows what may be secret, so it appears only on request.
    const int inspector = tabs_->addTab(new InspectorPanel(viewState, capturer), tr("Inspect"));
    tabs_->setTabVisible(inspector, false);
    // Diff has nothing to show without a comparison, and then gives its room to Inspect.
    const auto makeRoom = [this, inspector, diff] {
        tabs_->setTabVisible(tabs_->indexOf(diff), comparing_ || !tabs_->isTabVisible(inspector));
    };
    connect(&viewState, &ViewState::inspectorRequested, this, [this, inspector, makeRoom] {
        turnTo(inspector);
        makeRoom();
    });
    connect(&viewState, &ViewState::regionsRequested, this, [this, regions] { turnTo(regions); });
    connect(actions.inspect, &QAction::triggered, &viewState, &ViewState::inspectorRequested);
    connect(actions.copyFindings, &QAction::triggered, findings_, &FindingsPanel::copy);
    QLabel* const side = plainLabel();
    side->setObjectName("side");
    side->setFont(Theme::font(1, QFont::DemiBold));
    side->setToolTip(tr("The panels describe the side that you last pointed at"));
    auto* const sum = new ElidedLabel;
    sum->setObjectName("selectionSum");
    sum->setProperty("faint", true);

    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins(12, 8, 8, 8);
    column->addWidget(tabs_, 1);
    auto* const footer = new QHBoxLayout;
    footer->addWidget(sum, 1);
    footer->addWidget(side);
    column->addLayout(footer);

    const auto refresh = [this, &viewState, diff, side, sum, findings, trace, makeRoom] {
        const std::size_t count =
            viewState.scene() ? viewState.scene()->sides[viewState.activeSide()].explanation->findings.size() : 0;
        tabs_->setTabText(findings, count == 0 ? tr("Findings") : tr("Findings (%1)").arg(count));
        if (const bool isTraced = viewState.scene() && viewState.scene()->sides[viewState.activeSide()].traced;
            isTraced != tabs_->isTabVisible(trace)) {
            const int current = tabs_->currentIndex() == trace ? 0 : tabs_->currentIndex();
            tabs_->setTabVisible(trace, isTraced);
            tabs_->setCurrentIndex(isTraced && !viewState.scene()->diff ? trace : current);
        }
        const bool comparing = viewState.scene() && viewState.scene()->diff;
        const bool wasComparing = std::exchange(comparing_, comparing);
        makeRoom();
        // Two moments of a trace are best compared by call site, which the Trace panel does.
        if (!wasComparing && comparing && tabs_->currentIndex() != trace) {
            tabs_->setCurrentWidget(diff);
        }
        side->setText(comparing ? tr("Side %1").arg(viewState.activeSide() == 0 ? 'A' : 'B') : QString());
        sum->setText(selectionSum(viewState));
    };
    connect(&viewState, &ViewState::sceneChanged, this, refresh);
    connect(&viewState, &ViewState::activeSideChanged, this, refresh);
    connect(&viewState, &ViewState::selectionChanged, this, refresh);
}

void SidePanel::addShortcuts(int trace) {
    for (int i = 0; i < tabs_->count(); ++i) {
        const QKeySequence keys(Qt::CTRL | static_cast<Qt::Key>(Qt::Key_1 + i));
        tabs_->setTabToolTip(i, keys.toString(QKeySequence::NativeText));
        new QShortcut(keys, this, this,
                      [this, i, trace] { turnTo(i != trace || tabs_->isTabVisible(i) ? i : tabs_->currentIndex()); });
    }
}

void SidePanel::turnTo(int tab) {
    tabs_->setTabVisible(tab, true);
    tabs_->setCurrentIndex(tab);
    static_cast<Panel*>(tabs_->widget(tab))->focusMainControl();
}

void SidePanel::showFindings() {
    tabs_->setCurrentWidget(findings_);
}

} // namespace fragscope::gui
