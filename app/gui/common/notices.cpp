#include "app/gui/common/notices.h"

#include "engine/base/text.h"

#include <QStringList>

namespace fragscope::gui {

QString bannerText(const std::vector<std::string>& sentences) {
    QStringList texts;
    for (const std::string& sentence : sentences) {
        texts += QString::fromStdString(printable(sentence));
    }
    texts.removeDuplicates();
    return texts.join(' ');
}

void Notices::post(Topic topic, Notice notice) {
    notices_[topic] = std::move(notice);
    Q_EMIT changed();
}

void Notices::post(Topic topic, const Error& error) {
    if (error.cause != Cause::Cancelled) {
        postWarnings(topic, {error.text()});
    }
}

void Notices::postWarnings(Topic topic, const std::vector<std::string>& warnings) {
    warnings.empty() ? clear(topic) : post(topic, Notice{bannerText(warnings)});
}

void Notices::dismiss(Topic topic) {
    Q_EMIT dismissed(topic);
    clear(topic);
}

void Notices::clear(Topic topic) {
    if (notices_.erase(topic) > 0) {
        Q_EMIT changed();
    }
}

} // namespace fragscope::gui
