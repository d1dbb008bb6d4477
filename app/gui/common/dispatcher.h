#pragma once

#include "engine/base/result.h"

#include <QObject>

#include <deque>
#include <functional>
#include <mutex>

namespace fragscope::gui {

/// The one way that work passes between the UI thread and the others. Qt only wakes the thread: the work itself goes
/// under a lock of ours, because ThreadSanitizer cannot see Qt's.
class Dispatcher : public QObject {
    Q_OBJECT

public:
    using Task = std::function<void()>;

    /// It belongs to the application, and the first call must be on the UI thread.
    static Dispatcher& instance();

    void runInBackground(Task task);
    /// From any thread, in order.
    void runOnUiThread(Task task);

Q_SIGNALS:
    void uiTaskWaiting();
    /// On the UI thread, for an exception in work that has no way to give an error.
    void workFailed(const fragscope::Error& error);

private:
    Dispatcher();

    void put(std::deque<Task>& queue, Task task);
    Task take(std::deque<Task>& queue);

    std::mutex mutex_;
    std::deque<Task> forBackground_;
    std::deque<Task> forUiThread_;
};

} // namespace fragscope::gui
