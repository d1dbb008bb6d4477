#include "app/gui/session/history_follower.h"

namespace fragscope::gui {
namespace {

constexpr int followMilliseconds = 1000;

struct Update {
    HistoryId id = 0;
    Result<HistoryExtent> extent;
    /// A trace gets its last names when it is closed, so its listed captures are then loaded again.
    std::vector<OpenCapture> retraced;
};

Update updateOf(const History& history, std::span<const OpenCapture> listed, Progress& progress) {
    Update update{history.id, currentExtent(history)};
    for (const OpenCapture& open : listed) {
        if (update.extent && update.extent->isFinished && open.traced && open.moment &&
            open.moment->history == history.id) {
            if (const auto again = loadMoment(history, open.moment->offset, progress)) {
                update.retraced.push_back(*again);
            }
        }
    }
    return update;
}

} // namespace

HistoryFollower::HistoryFollower(Document& document, Notices& notices, QObject* parent)
    : QObject(parent), document_(document), notices_(notices) {
    connect(&timer_, &QTimer::timeout, this, &HistoryFollower::catchUp);
    connect(&document_, &Document::historiesChanged, this, [this] {
        if (!timer_.isActive() && !unfinished().empty()) {
            timer_.start(followMilliseconds);
        }
    });
}

// Spools are skipped, because Live itself tells the document about their new captures.
std::vector<History> HistoryFollower::unfinished() const {
    std::vector<History> found;
    std::ranges::copy_if(document_.histories(), std::back_inserter(found), [this](const History& history) {
        return !history.extent.isFinished && !history.spool && !unreadable_.contains(history.id);
    });
    return found;
}

void HistoryFollower::catchUp() {
    const std::vector<History> histories = unfinished();
    if (histories.empty()) {
        timer_.stop();
    }
    if (histories.empty() || job_.isRunning()) {
        return;
    }
    const auto work = [histories, listed = document_.captures()](Progress& progress) {
        std::vector<Update> updates;
        std::ranges::transform(histories, std::back_inserter(updates),
                               [&](const History& history) { return updateOf(history, listed, progress); });
        return updates;
    };
    job_.start(work, [this](const std::vector<Update>& updates) {
        for (const auto& [id, extent, retraced] : updates) {
            if (!extent) {
                unreadable_.insert(id);
                notices_.post(Topic::Opening, extent.error());
                continue;
            }
            for (const OpenCapture& open : retraced) {
                document_.retrace(open.moment.value_or(Moment()), open.traced);
            }
            document_.setExtent(id, *extent);
        }
    });
}

} // namespace fragscope::gui
