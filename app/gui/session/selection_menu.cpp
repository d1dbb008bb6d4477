#include "app/gui/session/selection_menu.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/session/view_state.h"
#include "engine/base/units.h"
#include "engine/os/files.h"

#include <QApplication>
#include <QClipboard>
#include <QDesktopServices>
#include <QFileInfo>
#include <QMenu>
#include <QUrl>

namespace fragscope::gui {
namespace {

/// Empty unless the selection starts and ends in one file.
std::string selectedPath(const ViewState& viewState) {
    const CapturePtr capture = viewState.activeCapture();
    const Range hull = viewState.selection()->hull();
    if (!capture || hull.empty()) {
        return {};
    }
    const Region& first = capture->regionHolding(hull.start);
    return first.ownerIsFile && first.owner == capture->regionHolding(hull.end - 1).owner ? capture->text(first.owner)
                                                                                          : "";
}

/// Empty unless it is a folder on this machine. Anything else might be run when it is opened.
QString localFolderOf(const std::string& path) {
    const QString folder = isLocalPath(path) ? QFileInfo(QString::fromStdString(path)).path() : QString();
    return !folder.isEmpty() && QFileInfo(folder).isDir() ? folder : QString();
}

} // namespace

void addSelectionActions(QMenu& menu, ViewState& viewState) {
    const auto copy = [](const std::string& text) { QApplication::clipboard()->setText(QString::fromStdString(text)); };
    QAction* const address = menu.addAction(
        tr("Copy a&ddress"), [&viewState, copy] { copy(formatAddress(viewState.selection()->hull().start)); });
    QAction* const path = menu.addAction(tr("Copy &path"), [&viewState, copy] { copy(selectedPath(viewState)); });
    menu.addSeparator();
    const std::array others{
        address, menu.addAction(tr("&Zoom to it"), [&viewState] { viewState.zoomTo(viewState.selection()->hull()); }),
        menu.addAction(tr("Show in the &table of regions"), &viewState, &ViewState::regionsRequested),
        menu.addAction(tr("&Inspect"), &viewState, &ViewState::inspectorRequested)};
    QAction* const folder = menu.addAction(tr("Open the file's &folder"), [&viewState] {
        QDesktopServices::openUrl(QUrl::fromLocalFile(localFolderOf(selectedPath(viewState))));
    });
    const auto enable = [&viewState, others, path, folder] {
        std::ranges::for_each(others, [&](QAction* action) { action->setEnabled(!viewState.selection()->empty()); });
        path->setEnabled(!selectedPath(viewState).empty());
        folder->setEnabled(!localFolderOf(selectedPath(viewState)).isEmpty());
    };
    QObject::connect(&viewState, &ViewState::selectionChanged, &menu, enable);
    enable();
}

} // namespace fragscope::gui
