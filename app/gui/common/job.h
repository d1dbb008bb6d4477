#pragma once

#include "engine/base/progress.h"
#include "engine/base/result.h"

#include <QObject>

#include <functional>
#include <memory>

namespace fragscope::gui {

template <typename Value>
constexpr bool isResult = false;
template <typename Value>
inline constexpr bool isResult<Result<Value>> = true;

/// Runs `work`, and turns an exception into an error.
Result<void> catching(const std::function<void()>& work);

/// One kind of work that runs off the UI thread. Starting it again cancels the last run and drops its result.
class Job : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;
    ~Job() override;

    /// `work(Progress&)` runs on another thread, and may outlive this object, so it must own all that it uses.
    /// `done(value)` then runs on the UI thread. If `work` throws and its return type is a Result, `done` gets the
    /// error. With any other return type, Dispatcher::workFailed is emitted and `done` is not called.
    template <typename Work, typename Done>
    void start(const Work& work, const Done& done) {
        launch([work, done](Progress& progress) -> std::function<void()> {
            using Value = decltype(work(progress));
            std::shared_ptr<Value> value;
            const Result<void> ran = catching([&] { value = std::make_shared<Value>(work(progress)); });
            if constexpr (isResult<Value>) {
                value = ran ? value : std::make_shared<Value>(fail(ran.error()));
            }
            return [done, value, ran] { value ? done(std::move(*value)) : report(ran.error()); };
        });
    }

    void cancel();
    bool isRunning() const { return progress_ != nullptr; }
    std::optional<double> fraction() const { return progress_ ? progress_->fraction() : std::nullopt; }

    /// Whether any job's result is still to come.
    static bool anyRunning();

Q_SIGNALS:
    void runningChanged();

private:
    static void report(const Error& error);
    void launch(std::function<std::function<void()>(Progress&)> work);
    void setProgress(std::shared_ptr<Progress> progress);

    std::shared_ptr<Progress> progress_;
};

} // namespace fragscope::gui
