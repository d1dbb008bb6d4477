#include "app/gui/state/job.h"

#include "app/system/system.h"

#include <QThreadPool>

#include <mutex>

namespace fragscope::gui {
namespace {

/// More than there are cores, so that a scan that waits on the kernel holds nothing else up.
constexpr int leastThreads = 8;

/// Touched on the UI thread only.
int runningCount = 0;

} // namespace

/// Where a worker posts its result, for as long as the job exists.
struct Job::Mailbox {
    std::mutex mutex;
    Job* job = nullptr;
};

Job::Job(QObject* parent) : QObject(parent), mailbox_(std::make_shared<Mailbox>()) {
    mailbox_->job = this;
    QThreadPool* const pool = QThreadPool::globalInstance();
    pool->setMaxThreadCount(std::max(pool->maxThreadCount(), leastThreads));
}

Job::~Job() {
    blockSignals(true);
    cancel();
    const std::scoped_lock lock(mailbox_->mutex);
    mailbox_->job = nullptr;
}

void Job::launch(std::function<std::function<void()>(Progress&)> work) {
    const auto progress = std::make_shared<Progress>();
    setProgress(progress);
    QThreadPool::globalInstance()->start(
        [work = std::move(work), progress, mailbox = mailbox_, generation = generation_] {
            lowerThreadPriority();
            const std::function<void()> deliver = work(*progress);
            const std::scoped_lock lock(mailbox->mutex);
            if (Job* const job = mailbox->job) {
                const auto finish = [job, generation, deliver] {
                    if (job->generation_ == generation) {
                        job->setProgress(nullptr);
                        deliver();
                    }
                };
                QMetaObject::invokeMethod(job, finish, Qt::QueuedConnection);
            }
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
    ++generation_;
    if (change != 0) {
        Q_EMIT runningChanged();
    }
}

bool Job::anyRunning() {
    return runningCount > 0;
}

} // namespace fragscope::gui
