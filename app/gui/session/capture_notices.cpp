#include "app/gui/session/capture_notices.h"

namespace fragscope::gui {
namespace {

std::vector<std::string> warningsOf(const OpenCapture& open) {
    std::vector<std::string> warnings = open.warnings;
    for (const auto& [code, text] : open.capture->info().warnings) {
        // These two have banners of their own, with a button.
        if (code != WarningCode::HeapDenied && (code != WarningCode::InferredAddressSpace || !open.addressSpace)) {
            warnings.push_back(text);
        }
    }
    if (open.traced) {
        std::ranges::copy(warningsOf(*open.traced), std::back_inserter(warnings));
    }
    return warnings;
}

} // namespace

CaptureNotices::CaptureNotices(const Document& document, const Targets& targets, Notices& notices, Capturer& capturer,
                               QObject* parent)
    : QObject(parent), document_(document), targets_(targets), notices_(notices), capturer_(capturer) {
    const auto updateAll = qOverload<>(&CaptureNotices::update);
    connect(&document, &Document::capturesChanged, this, updateAll);
    connect(&document, &Document::historiesChanged, this, updateAll);
    connect(&targets, &Targets::troubleChanged, this, updateAll);
    connect(&notices, &Notices::dismissed, this, [this](Topic topic) {
        std::ranges::move(std::exchange(posted_[topic], {}), std::inserter(dismissed_, dismissed_.end()));
    });
}

CaptureNotices::Remark CaptureNotices::remarkOn(const OpenCapture& open, Topic topic) const {
    if (topic == Topic::Target) {
        const Error* const trouble = targets_.troubleWith(open.capture->process());
        return {0, trouble ? bannerText({trouble->text()}) : QString()};
    }
    if (topic == Topic::AddressSpace) {
        return {open.id, open.addressSpace ? bannerText({open.addressSpace->text}) : QString()};
    }
    if (topic == Topic::HeapAccess) {
        const std::vector<Warning>& warnings = open.capture->info().warnings;
        const auto denial = std::ranges::find(warnings, WarningCode::HeapDenied, &Warning::code);
        return {0, denial == warnings.end() ? QString() : bannerText({denial->text})};
    }
    if (topic == Topic::Unfinished) {
        const History* const history = open.moment ? document_.findHistory(open.moment->history) : nullptr;
        return {open.id, history ? bannerText({history->doubt}) : QString()};
    }
    const QString text = bannerText(warningsOf(open));
    // Under Live a warning can come and go. Keep its banner, or the map would jump each time.
    if (const auto before = posted_.find(topic); text.isEmpty() && open.live && before != posted_.end()) {
        const auto own = std::ranges::find(before->second, open.id, &Remark::first);
        return own != before->second.end() ? *own : Remark();
    }
    return {open.id, text};
}

void CaptureNotices::addButtonFor(const OpenCapture& open, Topic topic, Notice& notice) const {
    if (topic == Topic::AddressSpace && open.addressSpace) {
        notice.buttons.push_back({notice.buttons.empty() ? tr("Change…") : tr("Change B…"), open.addressSpace->change});
    }
    if (topic == Topic::HeapAccess && capturer_.canReadHeap(open.id) && Capturer::canAskForAdministrator() &&
        targets_.machineOf(open.capture->process()) == thisMachine()) {
        notice.buttons = {{tr("Read as administrator"),
                           [this, process = open.capture->process()] { capturer_.readHeapAsAdministrator(process); }}};
    }
}

void CaptureNotices::update() {
    for (const Topic topic :
         {Topic::Unfinished, Topic::Target, Topic::CaptureWarnings, Topic::HeapAccess, Topic::AddressSpace}) {
        update(topic);
    }
}

void CaptureNotices::update(Topic topic) {
    const std::vector<CaptureId>& shown = document_.shown();
    std::vector<Remark> remarks;
    QStringList labelled;
    Notice notice{.isTrouble = topic != Topic::AddressSpace};
    for (const CaptureId id : shown) {
        const OpenCapture& open = *document_.find(id);
        if (const Remark remark = remarkOn(open, topic); !remark.second.isEmpty() && !dismissed_.contains(remark)) {
            const QChar side = id == shown.front() ? 'A' : 'B';
            remarks.push_back(remark);
            labelled += tr("%1: %2").arg(side, remark.second);
            addButtonFor(open, topic, notice);
        }
    }
    const bool isTrueOfAll =
        remarks.size() == shown.size() && (remarks.empty() || remarks.front().second == remarks.back().second);
    notice.text = isTrueOfAll && !remarks.empty() ? remarks.front().second : labelled.join(' ');
    const auto standing = notices_.all().find(topic);
    if (std::exchange(posted_[topic], remarks) != remarks ||
        (standing != notices_.all().end() && standing->second.text != notice.text)) {
        remarks.empty() ? notices_.clear(topic) : notices_.post(topic, std::move(notice));
    }
}

} // namespace fragscope::gui
