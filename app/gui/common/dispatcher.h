#pragma once

#include "engine/base/result.h"

#include <QObject>

#include <deque>
#include <functional>
#include <mutex>

namespace fragscope::gui {

/// The only channel for work between the UI thread and other threads. Qt only wakes the receiving thread. The task
/// itself is handed over under our own mutex, because ThreadSanitizer cannot see Qt's locks.
class Dispatcher : public QObject {
    Q_OBJECT

public:
    using Task = std::function<void()>;

    /// The application object owns the instance. The first call must be on the UI thread.
    static Dispatcher& instance();

    void runInBackground(Task task);
    /// Any thread may call this. Tasks run in the order of the calls.
    void runOnUiThread(Task task);

Q_SIGNALS:
    void uiTaskWaiting();
    /// Emitted on the UI thread for an exception in work that has no other way to report an error.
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
