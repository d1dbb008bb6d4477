#include "app/gui/shell/workspace.h"

#include "app/gui/common/actions.h"
#include "app/gui/common/plain_text.h"
#include "app/gui/common/preferences.h"
#include "app/gui/map/capture_strip.h"
#include "app/gui/map/headline.h"
#include "app/gui/map/map_area.h"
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
      sidePanel_(new SidePanel(viewState, capturer, actions)) {
    auto* const main = new QWidget;
    auto* const column = new QVBoxLayout(main);
    column->setContentsMargins(16, 10, 8, 0);
    column->setSpacing(4);
    column->addWidget(new Headline(viewState));
    column->addSpacing(4);
    column->addWidget(mapArea_, 1);
    column->addSpacing(2);
    column->addWidget(new TimelineBar(document_, timeline, actions.play, main));
    column->addLayout(makeBottomRow());

    addWidget(main);
    addWidget(sidePanel_);
    setHandleWidth(1);
    setCollapsible(0, false);
    setStretchFactor(0, 1);
    setSizes({1, panelWidth * fontMetrics().horizontalAdvance('0')});
    connectView();
    connectComparison();
}

QLayout* Workspace::makeBottomRow() {
    auto* const controls = new QHBoxLayout;
    controls->setSpacing(1);
    controls->setContentsMargins(0, 0, 0, 10);
    for (QAction* const action : {actions_.swapSides, actions_.stopComparing}) {
        QToolButton* const button = quietButton(action);
        button->hide();
        connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
        controls->addWidget(button);
    }
    controls->addSpacing(10);
    for (QAction* const action : actions_.scales->actions()) {
        controls->addWidget(quietButton(action));
    }
    auto* const colours = new QMenu(tr("Colours…"), this);
    colours->addActions(actions_.colourings->actions());
    QToolButton* const coloursButton = quietButton(colours->menuAction());
    coloursButton->setPopupMode(QToolButton::InstantPopup);
    controls->addSpacing(10);
    controls->addWidget(coloursButton);
    auto* const row = new QHBoxLayout;
    row->addWidget(strip_, 1);
    row->addLayout(controls);
    return row;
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
    connect(&viewState_, &ViewState::sceneChanged, this,
            [this] { checkChoice(*actions_.scales, static_cast<int>(viewState_.scaleMode())); });
    connect(actions_.colourings, &QActionGroup::triggered, this,
            [this](const QAction* action) { mapArea_->setColouring(static_cast<Colouring>(action->data().toInt())); });
    connect(actions_.copyMap, &QAction::triggered, this,
            [this] { QApplication::clipboard()->setImage(mapArea_->picture()); });
    connect(actions_.rename, &QAction::triggered, this, [this] { strip_->rename(viewState_.activeId()); });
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

void Workspace::restore(const Preferences& preferences) {
    restoreState(preferences.splitter);
    sidePanel_->tabs().setCurrentIndex(preferences.panel);
    checkChoice(*actions_.colourings, static_cast<int>(preferences.colouring));
    mapArea_->setColouring(preferences.colouring);
}

void Workspace::store(Preferences& preferences) const {
    preferences.splitter = saveState();
    preferences.panel = sidePanel_->tabs().currentIndex();
    preferences.colouring = static_cast<Colouring>(actions_.colourings->checkedAction()->data().toInt());
}

// The focus is forwarded here because, with a focus proxy, Tab would never get past the map.
void Workspace::focusInEvent(QFocusEvent* /*event*/) {
    mapArea_->map().setFocus();
}

} // namespace fragscope::gui
