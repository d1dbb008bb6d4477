#include "app/gui/shell/file_commands.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/session/document_file.h"
#include "engine/model/naming.h"
#include "engine/os/files.h"
#include "engine/report/writers/html_writer.h"

#include <QDateTime>
#include <QFileDialog>
#include <QImageWriter>

#include <set>

namespace fragscope::gui {
namespace {

/// The one capture file that the document came from or was saved in, or else empty.
std::string fileOf(const Document& document, bool isTraceEnding) {
    std::set<std::string> paths;
    for (const OpenCapture& open : document.captures()) {
        paths.insert(open.moment ? "" : open.home.path);
    }
    for (const History& history : document.histories()) {
        paths.insert(history.isGrowing() && !history.spool && !isTraceEnding ? "" : history.home.path);
    }
    paths.erase("");
    return paths.size() == 1 ? *paths.begin() : "";
}

Result<void> writeReport(PageRequest page, std::span<const History> histories, const OutputRequest& request) {
    for (const History& history : histories) {
        const auto read = forEachEntry(history, page.sides.back().titled.capture->process(),
                                       [&](const CaptureEntry& entry) { page.history.push_back(entry); });
        if (!read) {
            return fail(read.error());
        }
    }
    return OutputFile::claim(request).and_then(
        [&](OutputFile&& output) { return output.replaceText([&](std::ostream& out) { writeHtml(out, page); }); });
}

} // namespace

FileCommands::FileCommands(ViewState& viewState, Capturer& capturer, Notices& notices, QWidget& window)
    : viewState_(viewState), document_(viewState.document()), capturer_(capturer), notices_(notices), window_(window) {}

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
    const CapturePtr capture = viewState_.activeCapture();
    return (capture ? toDisplay(capture->process().name) : QString()) +
           QDateTime::currentDateTime().toString("-yyyyMMdd-HHmmss");
}

bool FileCommands::awaitSave(std::function<void()> then) {
    if (saveJob_.isRunning()) {
        afterSave_ = std::move(then);
    }
    return saveJob_.isRunning();
}

void FileCommands::save() {
    if (const QString path = askWhereToSaveDocument(); !path.isEmpty()) {
        saveAs(path);
    }
}

QString FileCommands::askWhereToSaveDocument(bool isTraceEnding) const {
    return askWhereToSave(&window_, tr("Save"), suggestedName(), tr("Captures"), "fragscope",
                          QString::fromStdString(fileOf(document_, isTraceEnding)));
}

void FileCommands::saveAs(const QString& path, const std::function<void()>& then) {
    if (awaitSave([this, path, then] { saveAs(path, then); })) {
        return;
    }
    const auto work = [state = document_.state(), request = confirmedOutput(path), contents = contents_](
                          Progress& progress) { return saveDocument(state, request, contents, progress); };
    afterSave_ = then;
    Q_EMIT saveStarted();
    saveJob_.start(work, [this, path](const Result<SavedDocument>& saved) {
        const auto next = std::exchange(afterSave_, {});
        Q_EMIT saveEnded(saved ? path : QString());
        if (!saved) {
            notices_.post(Topic::Saving, saved.error());
            return;
        }
        saved->keptNote.empty() ? notices_.clear(Topic::Saving)
                                : notices_.post(Topic::Saving, Notice{toDisplay(saved->keptNote), false});
        document_.markSaved(saved->state);
        if (next) {
            next();
        }
    });
}

void FileCommands::exportReport() {
    const ScenePtr scene = viewState_.scene();
    if (!scene) {
        return;
    }
    PageRequest page{.contents = contents_};
    for (const Scene::Side& side : scene->sides) {
        const OpenCapture* const open = document_.find(side.id);
        std::vector<std::string> warnings = open ? open->warnings : std::vector<std::string>();
        std::ranges::move(warningsOf(*side.capture), std::back_inserter(warnings));
        if (const History* const history =
                open && open->moment ? document_.findHistory(open->moment->history) : nullptr;
            history != nullptr && !history->doubt.empty()) {
            warnings.push_back(history->doubt);
        }
        std::ranges::move(side.traced ? warningsOf(*side.traced) : std::vector<std::string>(),
                          std::back_inserter(warnings));
        page.sides.push_back(
            {{side.capture, open ? open->title : ""}, side.traced, side.trend, nullptr, std::move(warnings)});
    }
    const QString path = askWhereToSave(&window_, tr("Export a report"), suggestedName(), tr("HTML pages"), "html");
    if (path.isEmpty()) {
        return;
    }
    const auto work = [page, histories = document_.histories(), request = confirmedOutput(path, FileKind::Report)](
                          Progress&) { return writeReport(page, histories, request); };
    notices_.post(Topic::Saving, Notice{tr("Writing the report…"), false});
    reportJob_.start(work, [this, path](const Result<void>& written) {
        written ? notices_.post(Topic::Saving, Notice{tr("The report is in %1.").arg(path), false})
                : notices_.post(Topic::Saving, written.error());
    });
}

void FileCommands::exportPicture(const QImage& picture) {
    const QString path = askWhereToSave(&window_, tr("Export map"), suggestedName(), tr("PNG pictures"), "png");
    if (path.isEmpty()) {
        return;
    }
    const auto result = savePng(picture, confirmedOutput(path));
    result ? notices_.clear(Topic::Saving) : notices_.post(Topic::Saving, result.error());
}

Result<void> savePng(const QImage& picture, OutputRequest request) {
    request.kind = FileKind::Picture;
    return OutputFile::claim(std::move(request)).and_then([&](OutputFile&& output) {
        return output.replace([&](const std::filesystem::path& draft) {
            QImageWriter writer(QString::fromStdString(toUtf8(draft)), "png");
            return writer.write(picture) ? Result<void>() : fail(Cause::System, writer.errorString().toStdString());
        });
    });
}

} // namespace fragscope::gui
