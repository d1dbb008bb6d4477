#pragma once

#include <QTemporaryFile>
#include <QTimer>
#include <QWidget>

#include <memory>

class QLabel;
class QPlainTextEdit;

namespace fragscope::gui {

/// Shows what a launched program prints. That goes through a private file, because writing to a pipe would kill a
/// program that outlives the window.
class OutputPane : public QWidget {
    Q_OBJECT

public:
    /// `toggle` shows and hides the pane.
    explicit OutputPane(QAction* toggle, QWidget* parent = nullptr);

    /// Starts afresh, and returns the file for the program to write to. It is empty if none could be made.
    std::string begin(const QString& program);
    /// Takes the rest of the output, and stops looking for more.
    void end();

private:
    void takeOutput(bool isAll);

    QAction* toggle_;
    QLabel* title_;
    QPlainTextEdit* text_;
    std::unique_ptr<QTemporaryFile> file_;
    QByteArray unfinishedLine_;
    QTimer timer_;
};

} // namespace fragscope::gui
