#pragma once

#include "engine/model/result.h"

#include <QObject>

#include <functional>
#include <map>

namespace fragscope::gui {

/// A new notice replaces the last on its topic.
enum class Topic : std::uint8_t {
    Opening,
    Unfinished,
    Target,
    Saving,
    CaptureWarnings,
    AddressSpace,
    Listening,
    Demo,
    Tracing
};

struct Notice {
    /// Plain text.
    QString text;
    bool isTrouble = true;
    QString actionText;
    std::function<void()> action;
    /// False where its button is the only way to do that.
    bool canBeDismissed = true;
};

/// What the banners say. A notice stays until it is dismissed or its cause is gone.
class Notices : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    void post(Topic topic, Notice notice);
    /// Says nothing of a cancellation.
    void post(Topic topic, const Error& error);
    /// Clears the topic if there are none.
    void postWarnings(Topic topic, const std::vector<std::string>& warnings);
    void clear(Topic topic);

    const std::map<Topic, Notice>& all() const { return notices_; }

Q_SIGNALS:
    void changed();

private:
    std::map<Topic, Notice> notices_;
};

} // namespace fragscope::gui
