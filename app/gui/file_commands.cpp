#include "app/gui/file_commands.h"

#include "app/gui/widgets/dialogs.h"
#include "engine/store/files.h"
#include "engine/store/save.h"

#include <QDateTime>
#include <QFileDialog>
#include <QImageWriter>
#include <QMessageBox>

namespace fragscope::gui {

FileCommands::FileCommands(Session& session, Capturer& capturer, Notices& notices, QWidget& window)
    : session_(session), capturer_(capturer), notices_(notices), window_(window) {}

void FileCommands::open(Placement placement) {
    const QStringList paths = QFileDialog::getOpenFileNames(&window_, tr("Open captures, dumps or listings"), {},
                                                            tr("All files (*);;Captures (*.fragscope)"));
    std::vector<std::string> sources;
    std::ranges::transform(paths, std::back_inserter(sources), &QString::toStdString);
    if (!sources.empty()) {
        capturer_.open(sources, placement);
    }
}

QString FileCommands::suggestedName() const {
    const CapturePtr capture = session_.activeCapture();
    return (capture ? toDisplay(capture->process().name) : QString()) +
           QDateTime::currentDateTime().toString("-yyyyMMdd-HHmmss");
}

bool FileCommands::awaitSave(std::function<void()> then) {
    if (saveJob_.isRunning()) {
        afterSave_ = std::move(then);
    }
    return saveJob_.isRunning();
}

void FileCommands::save(const std::function<void()>& then) {
    if (awaitSave([this, then] { save(then); })) {
        return;
    }
    const QString path = askWhereToSave(&window_, tr("Save captures"), suggestedName(), tr("Captures"), "fragscope");
    if (path.isEmpty()) {
        return;
    }
    const std::vector<OpenCapture> written = session_.captures();
    const auto work = [written, target = pathFromUtf8(path.toStdString())](Progress& progress) {
        std::vector<TitledCapture> captures;
        std::ranges::transform(written, std::back_inserter(captures),
                               [](const OpenCapture& open) { return TitledCapture{open.capture, open.title}; });
        return saveCaptures(target, captures, progress);
    };
    afterSave_ = then;
    saveJob_.start(work, [this, written, path](const Result<void>& result) {
        const auto next = std::exchange(afterSave_, {});
        if (!result) {
            notices_.post(Topic::Saving, result.error());
            return;
        }
        notices_.clear(Topic::Saving);
        session_.markSaved(written);
        Q_EMIT saved(path);
        if (next) {
            next();
        }
    });
}

void FileCommands::exportPicture(const QImage& picture) {
    const QString path = askWhereToSave(&window_, tr("Export map"), suggestedName(), tr("PNG pictures"), "png");
    if (path.isEmpty()) {
        return;
    }
    const auto result = savePng(picture, path.toStdString());
    result ? notices_.clear(Topic::Saving) : notices_.post(Topic::Saving, result.error());
}

void FileCommands::confirmDiscarding(std::span<const OpenCapture> captures, const std::function<void()>& discard) {
    const auto unsaved = std::ranges::count(captures, true, &OpenCapture::unsaved);
    if (unsaved == 0) {
        discard();
        return;
    }
    const QString text = unsaved == 1 ? tr("A capture is not saved.") : tr("%1 captures are not saved.").arg(unsaved);
    const auto answer =
        QMessageBox::question(&window_, tr("Save first?"), text + tr(" Save before going on?"),
                              QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
    if (answer == QMessageBox::Save) {
        save(discard);
    } else if (answer == QMessageBox::Discard) {
        discard();
    }
}

Result<void> savePng(const QImage& picture, const std::string& path) {
    return replaceFile(pathFromUtf8(path), [&](const std::filesystem::path& temporary) {
        QImageWriter writer(QString::fromStdString(toUtf8(temporary)), "png");
        return writer.write(picture) ? Result<void>() : fail(Cause::System, writer.errorString().toStdString());
    });
}

} // namespace fragscope::gui
