#pragma once

#include "app/gui/common/job.h"
#include "engine/model/frame.h"

#include <QWidget>

class QLabel;
class QPlainTextEdit;
class QToolButton;

namespace fragscope::gui {

/// A few lines of source code around a stack frame.
class SourceView : public QWidget {
    Q_OBJECT

public:
    explicit SourceView(QWidget* parent = nullptr);

    /// Without a frame, the view hides.
    void showFrame(const std::optional<Frame>& frame);
    /// Does nothing unless the frame's file was found.
    void requestEditor();

Q_SIGNALS:
    void editorRequested(const fragscope::Frame& frame);

private:
    QLabel* caption_;
    QToolButton* edit_;
    QPlainTextEdit* lines_;
    std::optional<Frame> found_;
    bool wantsEditor_ = false;
    Job job_;
};

/// Starts the editor at the frame's line. In `command`, {file} and {line} stand for those. No shell is involved.
Result<void> openInEditor(const QString& command, const Frame& frame);

} // namespace fragscope::gui
