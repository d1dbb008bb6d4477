#pragma once

#include <QObject>

#include <functional>
#include <memory>
#include <thread>

namespace fragscope {
class Progress;
struct TracePlan;
} // namespace fragscope

namespace fragscope::gui {

class Capturer;
class Notices;

/// Traces one program at a time, and opens the file while it grows. A trace can take hours, so it has its own thread.
class TraceRunner : public QObject {
    Q_OBJECT

public:
    TraceRunner(Capturer& capturer, Notices& notices, QObject* parent = nullptr);
    /// Closes the file, and lets the program go on.
    ~TraceRunner() override;

    /// `name` is the program's, for messages.
    void start(TracePlan plan, std::string_view name);
    bool isRunning() const { return thread_.joinable(); }
    /// The name of the program that is being traced.
    const QString& program() const { return program_; }
    /// The program goes on untraced. `then` runs once the file is closed, or at once if no trace is running.
    void stop(std::function<void()> then = {});

Q_SIGNALS:
    void runningChanged(bool running);

private:
    Capturer& capturer_;
    Notices& notices_;
    std::shared_ptr<Progress> stop_;
    QString program_;
    std::function<void()> afterStop_;
    std::jthread thread_;
};

} // namespace fragscope::gui
