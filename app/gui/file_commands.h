#pragma once

#include "app/gui/state/capturer.h"

namespace fragscope::gui {

/// Opening, saving and exporting, with the dialogs that go with them.
class FileCommands : public QObject {
    Q_OBJECT

public:
    FileCommands(Session& session, Capturer& capturer, Notices& notices, QWidget& window);

    void open(Placement placement);
    /// Asks for a name, and writes every open capture there. `then` runs only if that worked.
    void save(const std::function<void()>& then = {});
    /// If a save is under way, `then` is kept until it has worked, and this returns true.
    bool awaitSave(std::function<void()> then);
    void exportPicture(const QImage& picture);

    /// Runs `discard` unless the user, asked about unsaved captures among these, says no. It may run later, after
    /// saving.
    void confirmDiscarding(std::span<const OpenCapture> captures, const std::function<void()>& discard);

Q_SIGNALS:
    void saved(const QString& path);

private:
    QString suggestedName() const;

    Session& session_;
    Capturer& capturer_;
    Notices& notices_;
    QWidget& window_;
    Job saveJob_;
    std::function<void()> afterSave_;
};

Result<void> savePng(const QImage& picture, const std::string& path);

} // namespace fragscope::gui
