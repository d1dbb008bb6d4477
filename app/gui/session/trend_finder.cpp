#include "app/gui/session/trend_finder.h"

#include "engine/analysis/findings/growth.h"

namespace fragscope::gui {
namespace {

constexpr int restMilliseconds = 300;
constexpr int restWhileGrowingMilliseconds = 3000;

Result<std::optional<Finding>> growthUpTo(const History& history, const OpenCapture& open, Progress& progress) {
    std::vector<CaptureEntry> entries;
    const auto take = [&](const CaptureEntry& entry) {
        if (open.moment ? history.momentOf(entry.number).offset <= open.moment->offset
                        : entry.time <= open.capture->info().time) {
            entries.push_back(entry);
        }
    };
    return forEachEntry(history, open.capture->process(), take).and_then([&] {
        return findGrowth(
            entries, [&](const CaptureEntry& entry) { return history.file->load(entry, progress); },
            open.traced && open.traced->heap);
    });
}

} // namespace

TrendFinder::TrendFinder(const Document& document, QObject* parent) : QObject(parent), document_(document) {
    rest_.setSingleShot(true);
    connect(&rest_, &QTimer::timeout, this, &TrendFinder::findNext);
    connect(&document, &Document::capturesChanged, this, &TrendFinder::findNext);
}

const History* TrendFinder::historyBehind(const OpenCapture& open) const {
    if (open.moment) {
        return document_.findHistory(open.moment->history);
    }
    const auto spooled = std::ranges::find_if(document_.histories(), [&](const History& history) {
        return open.live && history.spool && history.holds(open.capture->process());
    });
    return spooled == document_.histories().end() ? nullptr : &*spooled;
}

std::shared_ptr<const Finding> TrendFinder::trendOf(const OpenCapture& open) const {
    const auto known = trends_.find(open.id);
    if (known == trends_.end()) {
        return nullptr;
    }
    const auto& [upTo, finding] = known->second;
    // At the end of a growing history, keep the last finding until the next is ready, or its card would flicker.
    const History* const history = historyBehind(open);
    const bool isAtGrowingEnd =
        history != nullptr && history->isGrowing() && upTo->process().isSameAs(open.capture->process()) &&
        upTo->info().time <= open.capture->info().time &&
        upTo->info().time >= history->extent.lastTime.value_or(0) - Timestamp{4} * restWhileGrowingMilliseconds;
    return upTo == open.capture || isAtGrowingEnd ? finding : nullptr;
}

void TrendFinder::findNext() {
    std::erase_if(trends_, [this](const auto& entry) { return document_.find(entry.first) == nullptr; });
    std::vector<std::pair<OpenCapture, History>> wanted;
    for (const CaptureId id : document_.shown()) {
        const OpenCapture& open = *document_.find(id);
        if (const History* const history = historyBehind(open);
            history != nullptr && (!trends_.contains(id) || trends_[id].upTo != open.capture)) {
            wanted.emplace_back(open, *history);
        }
    }
    const bool hasNewcomer =
        std::ranges::any_of(wanted, [this](const auto& one) { return !trends_.contains(one.first.id); });
    if (wanted.empty() || job_.isRunning() || (rest_.isActive() && !hasNewcomer)) {
        return;
    }
    const auto work = [wanted](Progress& progress) {
        std::map<CaptureId, Trend> trends;
        for (const auto& [open, history] : wanted) {
            const auto growth = growthUpTo(history, open, progress).value_or(std::nullopt);
            trends[open.id] = {open.capture, growth ? std::make_shared<const Finding>(*growth) : nullptr};
        }
        return trends;
    };
    job_.start(work, [this, isGrowing = wanted.back().second.isGrowing()](std::map<CaptureId, Trend> trends) {
        trends.merge(trends_);
        trends_ = std::move(trends);
        rest_.start(isGrowing ? restWhileGrowingMilliseconds : restMilliseconds);
        Q_EMIT found();
    });
}

} // namespace fragscope::gui
