#include "app/gui/shell/demo_runner.h"

#include "app/gui/session/capturer.h"

#include <QCoreApplication>
#include <QRegularExpression>
#include <QStandardPaths>

namespace fragscope::gui {

DemoRunner::DemoRunner(Capturer& capturer, Notices& notices, QObject* parent)
    : QObject(parent), capturer_(capturer), notices_(notices) {
    connect(&process_, &QProcess::readyReadStandardOutput, this, &DemoRunner::readSteps);
    connect(&process_, &QProcess::stateChanged, this, &DemoRunner::runningChanged);
    connect(&process_, &QProcess::errorOccurred, this, [this] {
        notices_.post(Topic::Demo, Notice{tr("The demo could not run: %1.").arg(process_.errorString())});
    });
    connect(&process_, &QProcess::finished, this, [this] {
        notices_.post(
            Topic::Demo,
            Notice{tr("The demo has ended. %1").arg(QString::fromUtf8(process_.readAllStandardError()).trimmed())});
    });
}

DemoRunner::~DemoRunner() {
    kill();
}

void DemoRunner::stop() {
    kill();
    notices_.clear(Topic::Demo);
    Q_EMIT runningChanged();
}

void DemoRunner::kill() {
    const QSignalBlocker blocker(process_);
    process_.kill();
    process_.waitForFinished();
}

void DemoRunner::start() {
    stop();
    // Prefer the 32-bit demo, in which fragmentation is easiest to see.
    for (const char* const name : {"fragscope-demo32", "fragscope-demo"}) {
        if (const QString path = QStandardPaths::findExecutable(name, {QCoreApplication::applicationDirPath()});
            !path.isEmpty()) {
            process_.start(path, {"tour"});
            process_.write("\n");
            return;
        }
    }
    notices_.post(
        Topic::Demo,
        Notice{tr("The demo needs fragscope-demo, which is not in %1.").arg(QCoreApplication::applicationDirPath())});
}

void DemoRunner::readSteps() {
    static const QRegularExpression stepLine(R"(^([1-9]\d*)/(\d+) (.*))");
    while (process_.canReadLine()) {
        if (const auto match = stepLine.match(QString::fromUtf8(process_.readLine()).trimmed()); match.hasMatch()) {
            showStep(match.captured(1).toInt(), match.captured(2).toInt(), match.captured(3));
        }
    }
}

void DemoRunner::showStep(int step, int stepCount, const QString& text) {
    capturer_.openDisposable(static_cast<Pid>(process_.processId()), tr("Step %1").arg(step).toStdString(),
                             step == 1 ? Placement::Alone : Placement::Beside);
    Notice notice{.text = tr("Demo, step %1 of %2. %3").arg(step).arg(stepCount).arg(text), .isTrouble = false};
    if (step < stepCount) {
        notice.buttons = {{tr("Next step"), [this] { process_.write("\n"); }}};
    }
    notices_.post(Topic::Demo, std::move(notice));
}

} // namespace fragscope::gui
