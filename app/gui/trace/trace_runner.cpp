#include "app/gui/trace/trace_runner.h"

#include "app/gui/common/dispatcher.h"
#include "app/gui/session/capturer.h"
#include "engine/os/files.h"
#include "engine/trace/tracer.h"
#include "render/view/display_text.h"

#include <QPointer>

namespace fragscope::gui {
namespace {

Notice endNotice(const QString& program, const QString& path, const TraceOutcome& outcome) {
    const auto status = outcome.info.exitStatus;
    const QString end =
        status ? TraceRunner::tr("%1 exited with status %2.").arg(program, QString::number(*status))
               : TraceRunner::tr(outcome.info.hasEnded ? "%1 has exited." : "%1 goes on untraced.").arg(program);
    const QString saved =
        outcome.loss ? toDisplay(outcome.loss->text()) : TraceRunner::tr("The trace is in %1.").arg(path);
    return {.text = QStringList{end, saved, toDisplay(outcome.keptNote)}.join(' ').trimmed(),
            .isTrouble = outcome.loss.has_value()};
}

} // namespace

TraceRunner::TraceRunner(Capturer& capturer, Notices& notices, QObject* parent)
    : QObject(parent), capturer_(capturer), notices_(notices), stop_(std::make_shared<Progress>()) {}

TraceRunner::~TraceRunner() {
    stop_->cancel();
}

void TraceRunner::stop(std::function<void()> then) {
    stop_->cancel();
    if (isRunning()) {
        afterStop_ = std::move(then);
    } else if (then) {
        then();
    }
}

void TraceRunner::start(TracePlan plan, std::string_view name) {
    if (thread_.joinable()) {
        return;
    }
    program_ = toDisplay(name);
    plan.symbols = capturer_.naming().symbols;
    const std::string path = toUtf8(plan.output.path);
    const auto inWindow = [&dispatcher = Dispatcher::instance(), runner = QPointer(this)](const auto& action) {
        dispatcher.runOnUiThread([runner, action] {
            if (runner != nullptr) {
                action();
            }
        });
    };
    stop_ = std::make_shared<Progress>();
    plan.onFirstWrite = [this, inWindow, path] { inWindow([this, path] { capturer_.openOwn(path); }); };
    plan.onNote = [this, inWindow](const std::string& note) {
        inWindow([this, note] { notices_.postWarnings(Topic::Tracing, {note}); });
    };
    notices_.post(Topic::Tracing,
                  Notice{.text = tr("Tracing %1 into %2.").arg(program_, toDisplay(path)), .isTrouble = false});
    thread_ = std::jthread([this, inWindow, path, stop = stop_, plan = std::move(plan)] {
        Result<TraceOutcome> outcome;
        if (const auto ran = catching([&] { outcome = trace(plan, *stop); }); !ran) {
            outcome = fail(ran.error());
        }
        inWindow([this, path, outcome] {
            thread_.join();
            outcome ? notices_.post(Topic::Tracing, endNotice(program_, toDisplay(path), *outcome))
                    : notices_.post(Topic::Tracing, outcome.error());
            Q_EMIT runningChanged(false);
            if (const auto then = std::exchange(afterStop_, {})) {
                then();
            }
        });
    });
    Q_EMIT runningChanged(true);
}

} // namespace fragscope::gui
