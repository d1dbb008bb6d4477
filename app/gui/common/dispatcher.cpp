#include "app/gui/common/dispatcher.h"

#include "engine/os/program.h"

#include <QCoreApplication>
#include <QThreadPool>

namespace fragscope::gui {
namespace {

/// The pool may have more threads than cores, so that a scan that waits on the kernel delays no other work.
constexpr int leastThreads = 8;

} // namespace

Dispatcher::Dispatcher() : QObject(QCoreApplication::instance()) {
    QThreadPool* const pool = QThreadPool::globalInstance();
    pool->setMaxThreadCount(std::max(pool->maxThreadCount(), leastThreads));
    connect(this, &Dispatcher::uiTaskWaiting, this, [this] { take(forUiThread_)(); }, Qt::QueuedConnection);
}

Dispatcher& Dispatcher::instance() {
    static auto* const dispatcher = new Dispatcher;
    return *dispatcher;
}

void Dispatcher::runInBackground(Task task) {
    put(forBackground_, std::move(task));
    QThreadPool::globalInstance()->start([] {
        lowerThreadPriority();
        instance().take(instance().forBackground_)();
    });
}

void Dispatcher::runOnUiThread(Task task) {
    put(forUiThread_, std::move(task));
    Q_EMIT uiTaskWaiting();
}

void Dispatcher::put(std::deque<Task>& queue, Task task) {
    const std::scoped_lock lock(mutex_);
    queue.push_back(std::move(task));
}

Dispatcher::Task Dispatcher::take(std::deque<Task>& queue) {
    const std::scoped_lock lock(mutex_);
    Task task = std::move(queue.front());
    queue.pop_front();
    return task;
}

} // namespace fragscope::gui
