#pragma once

class QAction;
class QActionGroup;
class QMainWindow;
class QMenu;
class QToolBar;

namespace fragscope::gui {

/// The window's commands, with their names, shortcuts and places in the menus and toolbar. What they do is
/// connected elsewhere.
struct Actions {
    explicit Actions(QMainWindow& window);

    void addTo(QToolBar& toolbar) const;
    /// A narrow toolbar leaves some commands to the menus.
    void fitTo(QToolBar& toolbar, bool isNarrow) const;

    QAction* open = nullptr;
    QMenu* recent = nullptr;
    QAction* save = nullptr;
    QAction* saveArguments = nullptr;
    QAction* exportMap = nullptr;
    QAction* exportReport = nullptr;
    QAction* quit = nullptr;

    QAction* copy = nullptr;
    QAction* copyMap = nullptr;
    QAction* copyFindings = nullptr;
    QAction* paste = nullptr;
    QAction* search = nullptr;
    QAction* inspect = nullptr;
    QAction* chooseEditor = nullptr;

    QAction* pickProcess = nullptr;
    QAction* trace = nullptr;
    QAction* traceProcess = nullptr;
    QAction* system = nullptr;
    QAction* capture = nullptr;
    QAction* live = nullptr;
    /// Each action's data is its interval in milliseconds.
    QActionGroup* liveIntervals = nullptr;
    QAction* play = nullptr;
    // Each of these is visible only while the activity that it stops is running.
    QAction* stopTracing = nullptr;
    QAction* stopLive = nullptr;
    QAction* stopListening = nullptr;
    QAction* stopDemo = nullptr;
    QAction* rename = nullptr;
    QAction* remove = nullptr;

    QMenu* compare = nullptr;
    QMenu* compareWithOpen = nullptr;
    QAction* compareWithNew = nullptr;
    QAction* compareWithLive = nullptr;
    QAction* compareWithFile = nullptr;
    QAction* compareWithProcess = nullptr;
    QAction* nextChange = nullptr;
    QAction* previousChange = nullptr;
    QAction* swapSides = nullptr;
    QAction* stopComparing = nullptr;

    QAction* zoomIn = nullptr;
    QAction* zoomOut = nullptr;
    QAction* zoomToSelection = nullptr;
    QAction* showAll = nullptr;
    QAction* automaticView = nullptr;
    QAction* output = nullptr;
    // In these four, each action's data is the value of a View, ScaleMode, Colouring or ThemeChoice.
    QActionGroup* views = nullptr;
    QActionGroup* scales = nullptr;
    QActionGroup* colourings = nullptr;
    QActionGroup* themes = nullptr;

    QAction* demo = nullptr;
    QAction* controls = nullptr;
    QAction* about = nullptr;

private:
    void fillFile(QMenu& menu);
    void fillEdit(QMenu& menu);
    void fillProcess(QMenu& menu);
    void fillCompare(QMenu& menu);
    void fillView(QMenu& menu);
    void fillHelp(QMenu& menu);
};

/// Checks the action of the group that has this data, without triggering it.
void checkChoice(const QActionGroup& group, int data);

} // namespace fragscope::gui
