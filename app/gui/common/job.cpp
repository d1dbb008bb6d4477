#include "app/gui/common/job.h"

#include "app/gui/common/dispatcher.h"

#include <QPointer>

namespace fragscope::gui {
namespace {

/// Accessed only on the UI thread.
int runningCount = 0;

} // namespace

Result<void> catching(const std::function<void()>& work) {
    try {
        work();
        return {};
    } catch (const std::bad_alloc&) {
        return fail(Cause::System, "fragscope ran out of memory.", "Close some captures, and try again.");
    } catch (const std::exception& exception) {
        return fail(Cause::System, std::string("fragscope had an internal error: ") + exception.what() + '.',
                    "Your open captures are intact, and you can save them.");
    }
}

void Job::report(const Error& error) {
    Q_EMIT Dispatcher::instance().workFailed(error);
}

Job::~Job() {
    blockSignals(true);
    cancel();
}

void Job::launch(std::function<std::function<void()>(Progress&)> work) {
    const auto progress = std::make_shared<Progress>();
    setProgress(progress);
    Dispatcher::instance().runInBackground([work = std::move(work), progress, job = QPointer(this)] {
        Dispatcher::instance().runOnUiThread([deliver = work(*progress), progress, job] {
            if (job != nullptr && job->progress_ == progress) {
                job->setProgress(nullptr);
                deliver();
            }
        });
    });
}

void Job::cancel() {
    setProgress(nullptr);
}

void Job::setProgress(std::shared_ptr<Progress> progress) {
    if (progress_) {
        progress_->cancel();
    }
    const int change = (progress ? 1 : 0) - (progress_ ? 1 : 0);
    runningCount += change;
    progress_ = std::move(progress);
    if (change != 0) {
        Q_EMIT runningChanged();
    }
}

bool Job::anyRunning() {
    return runningCount > 0;
}

} // namespace fragscope::gui
