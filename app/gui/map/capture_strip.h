#pragma once

#include "app/gui/session/open_capture.h"

#include <QListWidget>

namespace fragscope::gui {

class Document;

/// The list of open captures. A click shows one, and Ctrl+click puts it beside the one that is shown.
class CaptureStrip : public QListWidget {
    Q_OBJECT

public:
    explicit CaptureStrip(Document& document, QWidget* parent = nullptr);

    void rename(CaptureId id);
    /// The width that the names of the shown captures need.
    int widthOfShown() const;

Q_SIGNALS:
    void removeRequested(fragscope::gui::CaptureId id);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void refresh();
    void revealShown();
    void choose(const QListWidgetItem* item, Qt::KeyboardModifiers modifiers);

    Document& document_;
    std::vector<CaptureId> revealed_;
};

} // namespace fragscope::gui
