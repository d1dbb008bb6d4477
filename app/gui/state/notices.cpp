#include "app/gui/state/notices.h"

#include "engine/model/text.h"

#include <QStringList>

namespace fragscope::gui {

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
    QStringList sentences;
    for (const std::string& warning : warnings) {
        sentences += QString::fromStdString(printable(warning));
    }
    sentences.removeDuplicates();
    sentences.isEmpty() ? clear(topic) : post(topic, Notice{sentences.join(' ')});
}

void Notices::clear(Topic topic) {
    if (notices_.erase(topic) > 0) {
        Q_EMIT changed();
    }
}

} // namespace fragscope::gui
