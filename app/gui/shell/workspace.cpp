#include "app/gui/shell/workspace.h"

#include "app/gui/common/actions.h"
#include "app/gui/common/plain_text.h"
#include "app/gui/common/preferences.h"
#include "app/gui/map/capture_strip.h"
#include "app/gui/map/headline.h"
#include "app/gui/map/map_area.h"
#include "app/gui/map/memory_headline.h"
#include "app/gui/session/view_state.h"
#include "app/gui/shell/side_panel.h"
#include "app/gui/timeline/timeline_bar.h"

#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QMenu>
#include <QTabWidget>
#include <QToolButton>

namespace fragscope::gui {
namespace {

/// Measured in digit widths. It is enough for the summary's seven columns.
constexpr int panelWidth = 71;

} // namespace

Workspace::Workspace(ViewState& viewState, Capturer& capturer, Timeline& timeline, const Actions& actions,
                     MapView::Renderer renderer, QWidget* parent)
    : QSplitter(parent), viewState_(viewState), document_(viewState.document()), actions_(actions),
      mapArea_(new MapArea(viewState, renderer)), strip_(new CaptureStrip(document_)),
      sidePanel_(new SidePanel(viewState, capturer, actions)), headline_(new Headline(viewState)),
      memoryHeadline_(new MemoryHeadline(viewState)), addressControls_(new QWidget), controls_(new QWidget) {
    auto* const main = new QWidget;
    auto* const column = new QVBoxLayout(main);
    column->setContentsMargins(16, 10, 8, 0);
    column->setSpacing(4);
    column->addWidget(headline_);
    column->addWidget(memoryHeadline_);
    column->addSpacing(4);
    column->addWidget(mapArea_, 1);
    column->addSpacing(2);
    column->addWidget(new TimelineBar(viewState, timeline, actions.play, main));
    column->addLayout(makeBottomRow());

    addWidget(main);
    addWidget(sidePanel_);
    setHandleWidth(1);
    setCollapsible(0, false);
    setStretchFactor(0, 1);
    // Explicit minimums, since the widgets' own add up to more than a small screen has.
    main->setMinimumSize(360, 300);
    sidePanel_->setMinimumSize(260, 300);
    connect(this, &QSplitter::splitterMoved, this, [this] {
        userSetWidths_ = true;
        fitBottomRow();
    });
    connect(&viewState, &ViewState::sceneChanged, this, &Workspace::fitBottomRow, Qt::QueuedConnection);
    connectView();
    connectComparison();
}

QLayout* Workspace::makeBottomRow() {
    auto* const controls = new QHBoxLayout(controls_);
    controls->setSpacing(1);
    controls->setContentsMargins(0, 0, 0, 10);
    for (QAction* const action : {actions_.swapSides, actions_.stopComparing}) {
        QToolButton* const button = quietButton(action);
        button->hide();
        connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
        controls->addWidget(button);
    }
    auto* const styles = new QHBoxLayout(addressControls_);
    styles->setSpacing(1);
    styles->setContentsMargins(10, 0, 0, 0);
    for (QAction* const action : actions_.scales->actions()) {
        styles->addWidget(quietButton(action));
    }
    auto* const colours = new QMenu(tr("Colours…"), this);
    colours->addActions(actions_.colourings->actions());
    QToolButton* const coloursButton = quietButton(colours->menuAction());
    coloursButton->setPopupMode(QToolButton::InstantPopup);
    styles->addSpacing(10);
    styles->addWidget(coloursButton);
    controls->addWidget(addressControls_);
    auto* const row = new QHBoxLayout;
    row->addWidget(strip_, 1);
    row->addWidget(controls_);
    return row;
}

void Workspace::fitBottomRow() {
    controls_->setVisible(strip_->widthOfShown() + controls_->sizeHint().width() + 40 <= widget(0)->width());
}

void Workspace::resizeEvent(QResizeEvent* event) {
    QSplitter::resizeEvent(event);
    if (!userSetWidths_) {
        const int panel = std::min(panelWidth * fontMetrics().horizontalAdvance('0'), width() * 44 / 100);
        setSizes({width() - panel, panel});
    }
    mapArea_->setCompact(height() < 30 * fontMetrics().height());
    fitBottomRow();
}

void Workspace::connectView() {
    constexpr double zoomStep = 2;
    connect(actions_.zoomIn, &QAction::triggered, this, [this] { mapArea_->map().zoomBy(zoomStep); });
    connect(actions_.zoomOut, &QAction::triggered, this, [this] { mapArea_->map().zoomBy(1 / zoomStep); });
    connect(actions_.zoomToSelection, &QAction::triggered, this,
            [this] { viewState_.zoomTo(viewState_.selection()->hull()); });
    connect(actions_.showAll, &QAction::triggered, this, [this] { viewState_.setViewport({}); });
    connect(actions_.scales, &QActionGroup::triggered, this,
            [this](const QAction* action) { viewState_.setScaleMode(static_cast<ScaleMode>(action->data().toInt())); });
    connect(actions_.views, &QActionGroup::triggered, this,
            [this](const QAction* action) { viewState_.chooseView(static_cast<View>(action->data().toInt())); });
    connect(actions_.automaticView, &QAction::triggered, this, [this](bool isOn) {
        viewState_.chooseView(isOn ? std::nullopt
                                   : std::optional(static_cast<View>(actions_.views->checkedAction()->data().toInt())));
    });
    connect(&viewState_, &ViewState::viewChosen, this,
            [this] { actions_.automaticView->setChecked(!viewState_.chosenView()); });
    connect(&viewState_, &ViewState::sceneChanged, this, &Workspace::showView);
    connect(memoryHeadline_, &MemoryHeadline::findingsRequested, sidePanel_, &SidePanel::showFindings);
    connect(actions_.colourings, &QActionGroup::triggered, this,
            [this](const QAction* action) { mapArea_->setColouring(static_cast<Colouring>(action->data().toInt())); });
    connect(actions_.copyMap, &QAction::triggered, this, [this] { QApplication::clipboard()->setImage(picture()); });
    connect(actions_.rename, &QAction::triggered, this, [this] { strip_->rename(viewState_.activeId()); });
}

void Workspace::showView() {
    const View view = viewState_.scene() ? viewState_.scene()->view() : View::AddressSpace;
    checkChoice(*actions_.views, static_cast<int>(view));
    checkChoice(*actions_.scales, static_cast<int>(viewState_.scaleMode()));
    memoryHeadline_->setVisible(view == View::Memory);
    headline_->setVisible(view == View::AddressSpace);
    addressControls_->setVisible(view == View::AddressSpace);
    actions_.scales->setEnabled(view == View::AddressSpace);
    actions_.colourings->setEnabled(view == View::AddressSpace);
}

void Workspace::connectComparison() {
    connect(actions_.nextChange, &QAction::triggered, this, [this] { viewState_.stepThroughChanges(true); });
    connect(actions_.previousChange, &QAction::triggered, this, [this] { viewState_.stepThroughChanges(false); });
    connect(actions_.swapSides, &QAction::triggered, &document_, &Document::swapSides);
    connect(actions_.stopComparing, &QAction::triggered, this, [this] { document_.show({document_.shown().back()}); });
    connect(actions_.compareWithOpen, &QMenu::aboutToShow, this, [this] {
        actions_.compareWithOpen->clear();
        for (const OpenCapture& open : document_.captures()) {
            if (open.id != document_.shown().back()) {
                actions_.compareWithOpen->addAction(plainMenuText(document_.nameOf(open)),
                                                    [this, id = open.id] { document_.compareWith(id); });
            }
        }
    });
}

QImage Workspace::picture() {
    viewState_.setHover(std::nullopt);
    // The Memory view's legend is the bar in its headline.
    const QRect map = mapArea_->geometry();
    return mapArea_->parentWidget()
        ->grab(memoryHeadline_->isVisible() ? map.united(memoryHeadline_->geometry()) : map)
        .toImage();
}

void Workspace::restore(const Preferences& preferences) {
    userSetWidths_ = restoreState(preferences.splitter);
    sidePanel_->tabs().setCurrentIndex(sidePanel_->tabs().isTabVisible(preferences.panel) ? preferences.panel : 0);
    checkChoice(*actions_.colourings, static_cast<int>(preferences.colouring));
    mapArea_->setColouring(preferences.colouring);
    viewState_.chooseView(preferences.view);
}

void Workspace::store(Preferences& preferences) const {
    preferences.splitter = userSetWidths_ ? saveState() : QByteArray();
    preferences.view = viewState_.chosenView();
    preferences.panel = sidePanel_->tabs().currentIndex();
    preferences.colouring = static_cast<Colouring>(actions_.colourings->checkedAction()->data().toInt());
}

// The focus is forwarded here because, with a focus proxy, Tab would never get past the map.
void Workspace::focusInEvent(QFocusEvent* /*event*/) {
    mapArea_->map().setFocus();
}

} // namespace fragscope::gui
