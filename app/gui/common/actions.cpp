#include "app/gui/common/actions.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/common/preferences.h"
#include "render/scale.h"

#include <QActionGroup>
#include <QMainWindow>
#include <QMenuBar>
#include <QToolBar>
#include <QToolButton>

namespace fragscope::gui {
namespace {

/// `buttonText` is the label to use where the action also appears as a button.
QAction* add(QMenu& menu, const QString& text, const QKeySequence& keys = {}, const QString& buttonText = {},
             const QString& help = {}) {
    QAction* const action = menu.addAction(text);
    action->setShortcut(keys);
    action->setIconText(buttonText);
    const QString tip = help.isEmpty() ? action->toolTip() : help;
    action->setToolTip(keys.isEmpty() ? tip : QString("%1 (%2)").arg(tip, keys.toString(QKeySequence::NativeText)));
    return action;
}

template <typename Value>
void addChoice(QActionGroup& group, QAction* action, Value value) {
    action->setCheckable(true);
    action->setData(static_cast<int>(value));
    group.addAction(action);
}

} // namespace

Actions::Actions(QMainWindow& window) {
    QMenuBar& bar = *window.menuBar();
    fillFile(*bar.addMenu(tr("&File")));
    fillEdit(*bar.addMenu(tr("&Edit")));
    fillProcess(*bar.addMenu(tr("&Process")));
    fillCompare(*bar.addMenu(tr("&Compare")));
    fillView(*bar.addMenu(tr("&View")));
    fillHelp(*bar.addMenu(tr("&Help")));
}

void Actions::fillFile(QMenu& menu) {
    open = add(menu, tr("&Open…"), QKeySequence::Open, tr("Open…"),
               tr("Open a capture, a recording, a dump or a listing"));
    recent = menu.addMenu(tr("Open &recent"));
    save = add(menu, tr("&Save…"), QKeySequence::Save, tr("Save…"),
               tr("Save everything that is open in one file: captures, timelines, traces and names"));
    saveArguments = add(menu, tr("Include programs' &arguments in files"), {}, {},
                        tr("Arguments can hold passwords, so they are left out unless this is on"));
    saveArguments->setCheckable(true);
    exportReport = add(menu, tr("Export a re&port as HTML…"), Qt::CTRL | Qt::SHIFT | Qt::Key_E, {},
                       tr("Write one page with the findings, maps and tables, to send to someone"));
    exportMap = add(menu, tr("&Export map as PNG…"), Qt::CTRL | Qt::Key_E);
    menu.addSeparator();
    quit = add(menu, tr("&Quit"), Qt::CTRL | Qt::Key_Q);
}

void Actions::fillEdit(QMenu& menu) {
    copy = add(menu, tr("&Copy"), QKeySequence::Copy);
    copyMap = add(menu, tr("Copy map as &picture"), Qt::CTRL | Qt::SHIFT | Qt::Key_C);
    copyFindings = add(menu, tr("Copy findings as &Markdown"));
    paste = add(menu, tr("Open pasted &text"), QKeySequence::Paste);
    menu.addSeparator();
    search = add(menu, tr("&Go to address, module or file"), QKeySequence::Find);
    inspect = add(menu, tr("&Inspect the selection"), Qt::CTRL | Qt::Key_I);
    menu.addSeparator();
    chooseEditor = add(menu, tr("Choose &editor…"));
}

void Actions::fillProcess(QMenu& menu) {
    pickProcess = add(menu, tr("&Pick process…"), Qt::CTRL | Qt::Key_P, tr("Pick process…"),
                      tr("Show or hide the list of processes"));
    pickProcess->setCheckable(true);
    trace = add(menu, tr("Launch and t&race…"), Qt::CTRL | Qt::Key_T, {},
                tr("Run a program, and see which call sites allocate its memory"));
    traceProcess = add(menu, tr("Trac&e this process…"), Qt::CTRL | Qt::SHIFT | Qt::Key_T, tr("Trace…"),
                       tr("See which call sites allocate this process's memory, without restarting it"));
    system = add(menu, tr("&System"), Qt::CTRL | Qt::Key_Y, {},
                 tr("Show or hide the sizes of all processes over time, on this machine or others"));
    system->setCheckable(true);
    capture = add(menu, tr("&Capture"), Qt::Key_F5, {}, tr("Add a capture of this process to the list"));
    live = add(menu, tr("&Live"), Qt::CTRL | Qt::Key_L, {}, tr("Keep the map up to date"));
    live->setCheckable(true);
    QMenu& intervals = *menu.addMenu(tr("Live &interval"));
    liveIntervals = new QActionGroup(&menu);
    for (const int milliseconds : {250, 500, 1000, 2000, 5000}) {
        addChoice(*liveIntervals, add(intervals, tr("%1 s").arg(milliseconds / 1000.0)), milliseconds);
    }
    play = add(menu, tr("Play the &timeline"), Qt::Key_F9, tr("Play"));
    play->setCheckable(true);
    stopTracing = add(menu, tr("Stop tracing"), {}, {}, tr("End the trace, and leave the program running"));
    stopLive = add(menu, tr("Stop Live"));
    stopListening = add(menu, tr("Stop listening"));
    stopDemo = add(menu, tr("Stop demo"));
    menu.addSeparator();
    rename = add(menu, tr("Re&name capture"), Qt::CTRL | Qt::Key_R);
    remove = add(menu, tr("Re&move capture"), Qt::CTRL | Qt::Key_W);
}

void Actions::fillCompare(QMenu& menu) {
    compare = &menu;
    compareWithNew = add(menu, tr("With a &new capture"), Qt::Key_F6);
    compareWithLive = add(menu, tr("With the &live process"), Qt::SHIFT | Qt::Key_F6);
    compareWithOpen = menu.addMenu(tr("With an &open capture"));
    compareWithFile = add(menu, tr("With a &file…"));
    compareWithProcess = add(menu, tr("With another &process…"));
    menu.addSeparator();
    nextChange = add(menu, tr("Ne&xt change"), Qt::Key_F8, tr("Next"), tr("Next change"));
    previousChange = add(menu, tr("P&revious change"), Qt::SHIFT | Qt::Key_F8, tr("Previous"), tr("Previous change"));
    swapSides = add(menu, tr("S&wap sides"), Qt::Key_F7, tr("Swap"), tr("Swap sides"));
    stopComparing = add(menu, tr("&Stop comparing"), Qt::SHIFT | Qt::Key_F7, tr("Show one"), tr("Stop comparing"));
}

void Actions::fillView(QMenu& menu) {
    views = new QActionGroup(&menu);
    addChoice(*views, add(menu, tr("&Memory"), Qt::CTRL | Qt::Key_M, tr("Memory"), tr("Show where the RAM went")),
              View::Memory);
    addChoice(*views,
              add(menu, tr("A&ddress space"), Qt::CTRL | Qt::Key_D, tr("Address space"),
                  tr("Show every address, used or free")),
              View::AddressSpace);
    automaticView = add(menu, tr("Whiche&ver suits the process"));
    automaticView->setCheckable(true);
    menu.addSeparator();
    zoomIn = add(menu, tr("Zoom &in"), QKeySequence::ZoomIn);
    zoomOut = add(menu, tr("Zoom &out"), QKeySequence::ZoomOut);
    zoomToSelection = add(menu, tr("&Zoom to selection"), Qt::CTRL | Qt::Key_J);
    showAll = add(menu, tr("Show &all"), Qt::CTRL | Qt::Key_0);
    menu.addSeparator();
    scales = new QActionGroup(&menu);
    addChoice(*scales,
              add(menu, tr("&To scale"), {}, tr("To scale"), tr("Draw every region in proportion to its size")),
              ScaleMode::True);
    addChoice(*scales,
              add(menu, tr("&Folded scale"), {}, tr("Folded"), tr("Draw very large regions smaller, and hatch them")),
              ScaleMode::Folded);
    menu.addSeparator();
    colourings = new QActionGroup(&menu);
    addChoice(*colourings, add(menu, tr("Colour by &kind")), Colouring::ByKind);
    addChoice(*colourings, add(menu, tr("Colour by &protection")), Colouring::ByProtection);
    addChoice(*colourings, add(menu, tr("Colour by o&wner")), Colouring::ByOwner);
    addChoice(*colourings, add(menu, tr("Colour s&ystem modules")), Colouring::ByOrigin);
    addChoice(*colourings, add(menu, tr("Colour by &residency")), Colouring::ByResidency);
    menu.addSeparator();
    output = add(menu, tr("Pro&gram output"));
    output->setCheckable(true);
    QMenu& themeMenu = *menu.addMenu(tr("T&heme"));
    themes = new QActionGroup(&menu);
    addChoice(*themes, add(themeMenu, tr("As the &system")), ThemeChoice::System);
    addChoice(*themes, add(themeMenu, tr("&Light")), ThemeChoice::Light);
    addChoice(*themes, add(themeMenu, tr("&Dark")), ThemeChoice::Dark);
}

void Actions::fillHelp(QMenu& menu) {
    controls = add(menu, tr("&Using the map"), QKeySequence::HelpContents);
    demo = add(menu, tr("Try the &demo"));
    about = add(menu, tr("&About fragscope"));
}

void Actions::addTo(QToolBar& toolbar) const {
    toolbar.addActions({pickProcess, system, open, save, capture, compare->menuAction(), live, traceProcess,
                        stopTracing, stopLive, stopListening, stopDemo});
    auto* const compareButton = qobject_cast<QToolButton*>(toolbar.widgetForAction(compare->menuAction()));
    compareButton->setPopupMode(QToolButton::InstantPopup);
    compare->menuAction()->setIconText(tr("Compare…"));
    compare->menuAction()->setToolTip(tr("Put two captures side by side"));
}

void Actions::fitTo(QToolBar& toolbar, bool isNarrow) const {
    if (isNarrow == toolbar.actions().contains(open)) {
        for (QAction* const action : {system, open, save}) {
            isNarrow ? toolbar.removeAction(action) : toolbar.insertAction(capture, action);
        }
    }
}

void checkChoice(const QActionGroup& group, int data) {
    for (QAction* const action : group.actions()) {
        if (action->data() == data) {
            action->setChecked(true);
        }
    }
}

} // namespace fragscope::gui
