#pragma once

#include "engine/base/result.h"

#include <QObject>

#include <functional>
#include <map>

namespace fragscope::gui {

/// A new notice replaces the previous one with the same topic.
enum class Topic : std::uint8_t {
    Fault,
    Opening,
    Recovery,
    Unfinished,
    Target,
    Live,
    Saving,
    CaptureWarnings,
    HeapAccess,
    AddressSpace,
    Listening,
    Demo,
    Tracing
};

struct Notice {
    struct Button {
        QString text;
        std::function<void()> action;
    };

    /// Plain text.
    QString text;
    bool isTrouble = true;
    std::vector<Button> buttons;
};

/// Joins the sentences into one text, without duplicates.
QString bannerText(const std::vector<std::string>& sentences);

/// The notices that the banners show. A notice stays until it is dismissed or its cause is gone.
class Notices : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    void post(Topic topic, Notice notice);
    /// Posts nothing if the error is a cancellation.
    void post(Topic topic, const Error& error);
    /// Clears the topic if there are no warnings.
    void postWarnings(Topic topic, const std::vector<std::string>& warnings);
    void clear(Topic topic);
    /// Like clear(), but at the user's request, so it also emits dismissed().
    void dismiss(Topic topic);

    const std::map<Topic, Notice>& all() const { return notices_; }

Q_SIGNALS:
    void changed();
    void dismissed(fragscope::gui::Topic topic);

private:
    std::map<Topic, Notice> notices_;
};

} // namespace fragscope::gui
