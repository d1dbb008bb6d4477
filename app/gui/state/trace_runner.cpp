#include "app/gui/state/trace_runner.h"

#include "app/gui/state/capturer.h"
#include "app/gui/state/dispatcher.h"
#include "engine/model/naming.h"
#include "engine/store/files.h"
#include "engine/trace/tracer.h"

#include <QPointer>

namespace fragscope::gui {
namespace {

Notice endNotice(const QString& program, const QString& path, const TraceInfo& info) {
    const QString end =
        info.exitStatus ? TraceRunner::tr("%1 exited with status %2.").arg(program, QString::number(*info.exitStatus))
                        : TraceRunner::tr("%1 goes on untraced.").arg(program);
    return {.text = TraceRunner::tr("%1 The trace is in %2.").arg(end, path), .isTrouble = false};
}

} // namespace

TraceRunner::TraceRunner(Capturer& capturer, Notices& notices, QObject* parent)
    : QObject(parent), capturer_(capturer), notices_(notices), stop_(std::make_shared<Progress>()) {}

TraceRunner::~TraceRunner() {
    stop_->cancel();
}

void TraceRunner::start(TracePlan plan) {
    if (thread_.joinable()) {
        return;
    }
    const QString program = toDisplay(fileName(plan.launch.command.front(), Os::Windows));
    const std::string path = toUtf8(plan.output);
    const auto inWindow = [&dispatcher = Dispatcher::instance(), runner = QPointer(this)](const auto& action) {
        dispatcher.runOnUiThread([runner, action] {
            if (runner != nullptr) {
                action();
            }
        });
    };
    stop_ = std::make_shared<Progress>();
    plan.onFirstWrite = [this, inWindow, path] { inWindow([this, path] { capturer_.open({path}); }); };
    plan.onNote = [this, inWindow](const std::string& note) {
        inWindow([this, note] { notices_.postWarnings(Topic::CaptureWarnings, {note}); });
    };
    notices_.post(Topic::Tracing, Notice{.text = tr("Tracing %1.").arg(program),
                                         .isTrouble = false,
                                         .actionText = tr("Stop tracing"),
                                         .action = [stop = stop_] { stop->cancel(); },
                                         .canBeDismissed = false});
    thread_ = std::jthread([this, inWindow, program, path, stop = stop_, plan = std::move(plan)] {
        inWindow([this, program, path, info = trace(plan, *stop)] {
            thread_.join();
            info ? notices_.post(Topic::Tracing, endNotice(program, toDisplay(path), *info))
                 : notices_.post(Topic::Tracing, info.error());
            Q_EMIT runningChanged(false);
        });
    });
    Q_EMIT runningChanged(true);
}

} // namespace fragscope::gui
