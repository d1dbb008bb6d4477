#pragma once

#include "engine/base/progress.h"

#include <QObject>

#include <functional>
#include <memory>

namespace fragscope::gui {

/// One kind of work that runs off the UI thread. Starting it again cancels the last run and drops its result.
class Job : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;
    ~Job() override;

    /// `work(Progress&)` runs on another thread, and may outlive this object, so it must own all that it uses.
    /// `done(value)` then runs on the UI thread.
    template <typename Work, typename Done>
    void start(const Work& work, const Done& done) {
        launch([work, done](Progress& progress) -> std::function<void()> {
            const auto value = std::make_shared<decltype(work(progress))>(work(progress));
            return [done, value] { done(std::move(*value)); };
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
    void launch(std::function<std::function<void()>(Progress&)> work);
    void setProgress(std::shared_ptr<Progress> progress);

    std::shared_ptr<Progress> progress_;
};

} // namespace fragscope::gui
