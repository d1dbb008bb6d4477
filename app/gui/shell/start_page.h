#pragma once

#include "app/gui/common/job.h"
#include "engine/model/contents.h"
#include "engine/scan/probe.h"

#include <QTimer>
#include <QWidget>

class QLabel;
class QListWidget;
class QPushButton;

namespace fragscope::gui {

class Notices;
class TableWidget;
struct Actions;

/// The process picker, beside the recent files and the demo. The list refreshes while the user is active.
class StartPage : public QWidget {
    Q_OBJECT

public:
    StartPage(const Actions& actions, Notices& notices, Contents contents, QWidget* parent = nullptr);

    void setRecentFiles(const QStringList& paths);
    /// Switches the page's text to ask for a process to compare with the current capture.
    void setComparing(bool comparing);

    /// The machine whose processes are listed.
    const ProbePtr& machine() const { return machine_; }
    const QString& remoteCommand() const { return remoteCommand_; }
    void setRemoteCommand(const QString& command) { remoteCommand_ = command; }

    bool eventFilter(QObject* watched, QEvent* event) override;

Q_SIGNALS:
    void processChosen(fragscope::Pid pid);
    void fileChosen(const QString& path);

protected:
    void focusInEvent(QFocusEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QLayout* makePicker();
    QLayout* makeSideColumn(const Actions& actions);
    void toggleRemote();
    void setMachine(ProbePtr machine);
    void showHeading();
    void wake();
    void refresh();
    void keepFirstMatchSelected();
    void choose();

    Notices& notices_;
    Contents contents_;
    QLabel* heading_;
    TableWidget* processes_;
    QPushButton* chooseButton_;
    QPushButton* remoteButton_;
    QListWidget* recent_;
    ProbePtr machine_ = thisMachine();
    QString remoteCommand_;
    bool comparing_ = false;
    QTimer timer_;
    int refreshesLeft_ = 0;
    Job job_;
};

} // namespace fragscope::gui
