#pragma once

#include "app/gui/session/capturer.h"
#include "app/gui/session/view_state.h"
#include "engine/store/output/output_file.h"

namespace fragscope::gui {

/// Opening, saving and exporting, with the dialogs that go with them.
class FileCommands : public QObject {
    Q_OBJECT

public:
    FileCommands(ViewState& viewState, Capturer& capturer, Notices& notices, QWidget& window);

    void open(Placement placement);
    /// Asks for a name, and writes the whole document there.
    void save();
    /// The two steps of save(). The path is empty if the user cancels. `then` runs only if the save succeeds.
    QString askWhereToSaveDocument(bool isTraceEnding = false) const;
    void saveAs(const QString& path, const std::function<void()>& then = {});
    /// If a save is in progress, returns true and runs `then` once that save has succeeded.
    bool awaitSave(std::function<void()> then);
    /// Writes what is on screen as an HTML page.
    void exportReport();
    void exportPicture(const QImage& picture);

    Contents contents() const { return contents_; }
    void setContents(Contents contents) { contents_ = contents; }

Q_SIGNALS:
    void saveStarted();
    /// The path is empty if the save failed.
    void saveEnded(const QString& path);

private:
    QString suggestedName() const;

    const ViewState& viewState_;
    Document& document_;
    Capturer& capturer_;
    Notices& notices_;
    QWidget& window_;
    Contents contents_ = Contents::LeftOut;
    Job saveJob_;
    Job reportJob_;
    std::function<void()> afterSave_;
};

Result<void> savePng(const QImage& picture, OutputRequest request);

} // namespace fragscope::gui
