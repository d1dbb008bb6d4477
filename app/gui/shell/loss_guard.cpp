#include "app/gui/shell/loss_guard.h"

#include "engine/base/units.h"

#include <QMessageBox>

namespace fragscope::gui {

LossGuard::LossGuard(Document& document, LiveMap& live, TraceRunner& tracing, FileCommands& files, QWidget& window)
    : document_(document), live_(live), tracing_(tracing), files_(files), window_(window) {}

void LossGuard::beforeQuitting(const std::function<void()>& proceed) {
    ask({document_.captures(), document_.histories(), true}, proceed);
}

void LossGuard::beforeOpeningAnother(const std::function<void()>& proceed) {
    ask({{}, document_.histories(), true}, proceed);
}

void LossGuard::beforeRemoving(CaptureId id, const std::function<void()>& proceed) {
    if (const OpenCapture* const open = document_.find(id)) {
        ask({{*open}, document_.historiesHeldOnlyBy(id)}, proceed);
    }
}

QStringList LossGuard::sentencesOn(const Stakes& stakes) const {
    QStringList sentences;
    if (stakes.endsWatching && tracing_.isRunning()) {
        sentences +=
            QObject::tr("%1 is being traced. Continuing ends the trace, and keeps its file.").arg(tracing_.program());
    }
    std::map<std::string, std::size_t> timelines;
    for (const History& history : stakes.histories) {
        timelines[history.extent.processes.front().name] += history.extent.captureCount;
    }
    for (const auto& [name, count] : timelines) {
        sentences += QObject::tr("The timeline of %1, with %2, is not saved.")
                         .arg(toDisplay(name), toDisplay(formatCount(count, "capture")));
    }
    if (const std::size_t count = stakes.captures.size(); count > 0) {
        sentences +=
            count == 1 ? QObject::tr("A capture is not saved.") : QObject::tr("%1 captures are not saved.").arg(count);
    }
    return sentences;
}

void LossGuard::ask(Stakes stakes, const std::function<void()>& proceed) {
    std::erase_if(stakes.captures, [](const OpenCapture& open) { return !open.unsaved; });
    std::erase_if(stakes.histories, [](const History& history) { return !history.isUnsaved(); });
    const QStringList sentences = sentencesOn(stakes);
    if (sentences.isEmpty()) {
        proceed();
        return;
    }
    QMessageBox question(QMessageBox::Question, QObject::tr("Save first?"),
                         sentences.join(' ') + QObject::tr(" Save before continuing?"),
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &window_);
    question.setTextFormat(Qt::PlainText);
    question.setDefaultButton(QMessageBox::Save);
    const int answer = question.exec();
    const QString path = answer == QMessageBox::Save ? files_.askWhereToSaveDocument(stakes.endsWatching) : QString();
    if (answer != QMessageBox::Discard && path.isEmpty()) {
        return;
    }
    const auto goOn = [this, path, proceed, histories = stakes.histories] {
        if (!path.isEmpty()) {
            files_.saveAs(path, proceed);
            return;
        }
        for (const History& history : histories) {
            document_.closeHistory(history.id);
        }
        proceed();
    };
    if (!stakes.endsWatching) {
        goOn();
        return;
    }
    // Stop Live and the trace first, so that the save includes everything that they captured.
    live_.stop();
    tracing_.stop(goOn);
}

} // namespace fragscope::gui
