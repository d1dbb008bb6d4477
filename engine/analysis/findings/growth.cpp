#include "engine/analysis/findings/growth.h"

#include "engine/analysis/findings/holders.h"
#include "engine/analysis/space/allowances.h"
#include "engine/base/durations.h"
#include "engine/base/text.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::size_t fewestCaptures = 5;
constexpr std::size_t mostLoaded = 9;
constexpr Bytes leastGrowth = 4 * mebibyte;
constexpr std::size_t leastMoreBlocks = 100;
constexpr std::size_t mostNamed = 3;
/// The share of a figure's variance that a straight line must explain for its trend to count as steady.
constexpr double steadyFit = 0.9;

struct Grower {
    std::string name;
    Holding first;
    Holding last;

    /// The larger of the growth in size and in committed bytes. A reservation that is slowly committed grows too.
    Bytes gain() const {
        return std::max(last.size - std::min(last.size, first.size),
                        last.committed - std::min(last.committed, first.committed));
    }
};

/// Requires growth near the end too, since a program that grows at startup and then settles is healthy.
bool keepsGrowing(std::span<const Holding> course) {
    std::size_t rises = 0;
    std::size_t lastRise = 0;
    for (std::size_t i = 1; i < course.size(); ++i) {
        if (course[i].size > course[i - 1].size || course[i].committed > course[i - 1].committed) {
            ++rises;
            lastRise = i;
        }
    }
    return 2 * rises > course.size() - 1 && lastRise + 2 >= course.size();
}

std::vector<Grower> growersIn(std::span<const Holdings> moments) {
    std::vector<Grower> growers;
    for (const auto& [name, last] : moments.back()) {
        std::vector<Holding> course;
        for (const Holdings& moment : moments) {
            const auto found = moment.find(name);
            course.push_back(found == moment.end()
                                 ? Holding{}
                                 : Holding{found->second.size, found->second.committed, found->second.blocks});
        }
        const Grower grower{name, course.front(), last};
        if (keepsGrowing(course) &&
            (grower.gain() >= leastGrowth || last.blocks >= grower.first.blocks + leastMoreBlocks)) {
            growers.push_back(grower);
        }
    }
    std::ranges::stable_sort(growers, std::greater(), &Grower::gain);
    growers.resize(std::min(growers.size(), mostNamed));
    return growers;
}

/// The change per second, or nothing if a straight line does not fit.
template <typename Figure>
std::optional<double> steadyRate(std::span<const CaptureEntry> entries, const Figure& figureOf) {
    // Points are relative to the first entry, since a double would lose small changes in the square of 128 TiB.
    const auto pointOf = [&](const CaptureEntry& entry) {
        return std::pair(static_cast<double>(entry.time.value_or(0) - entries.front().time.value_or(0)) / 1000,
                         static_cast<double>(
                             static_cast<std::int64_t>(figureOf(entry.figures) - figureOf(entries.front().figures))));
    };
    double meanTime = 0;
    double meanValue = 0;
    for (const CaptureEntry& entry : entries) {
        meanTime += pointOf(entry).first / static_cast<double>(entries.size());
        meanValue += pointOf(entry).second / static_cast<double>(entries.size());
    }
    double timeSpread = 0;
    double valueSpread = 0;
    double together = 0;
    for (const CaptureEntry& entry : entries) {
        const auto [time, value] = pointOf(entry);
        timeSpread += (time - meanTime) * (time - meanTime);
        valueSpread += (value - meanValue) * (value - meanValue);
        together += (time - meanTime) * (value - meanValue);
    }
    const bool steady =
        timeSpread > 0 && valueSpread > 0 && together * together >= steadyFit * timeSpread * valueSpread;
    return steady ? std::optional(together / timeSpread) : std::nullopt;
}

std::string forecast(std::span<const CaptureEntry> entries, const Capture& last) {
    const Figures& now = entries.back().figures;
    std::vector<std::pair<Seconds, std::string>> ends;
    const auto consider = [&](std::optional<double> rate, std::optional<std::uint64_t> room, std::string limit) {
        if (rate && *rate > 0 && room) {
            ends.emplace_back(Seconds(static_cast<double>(*room) / *rate), std::move(limit));
        }
    };
    const auto usedRate = steadyRate(entries, [](const Figures& f) { return f.used; });
    const auto committedRate = steadyRate(entries, [](const Figures& f) { return f.committed; });
    const auto mappingRate = steadyRate(entries, [](const Figures& f) { return f.mappingCount.value_or(0); });
    const auto residentRate = steadyRate(entries, [](const Figures& f) { return f.resident.value_or(0); });
    consider(usedRate, now.usable(), "the address space will be full");
    consider(usedRate, roomUnderAddressLimit(last), "the address-space limit (ulimit -v) will be reached");
    consider(committedRate, roomUnderDataLimit(last), "the data limit (ulimit -d) will be reached");
    if (const auto limit = mappingLimitOf(last)) {
        consider(mappingRate, *limit - std::min(*limit, now.mappingCount.value_or(0)),
                 "the limit on mappings will be reached");
    }
    if (last.limits().commit.value_or(unlimited) != unlimited) {
        consider(committedRate, roomUnderCommitLimit(last), "the machine's commit limit will be reached");
    } else if (const Bytes memory = last.limits().commitPerRequest.value_or(unlimited); memory != unlimited) {
        consider(residentRate, memory - std::min(memory, now.resident.value_or(0)),
                 "it alone will fill the machine's RAM and swap");
    }
    if (ends.empty()) {
        return "The totals are too uneven for a forecast.";
    }
    const auto& [wait, what] = *std::ranges::min_element(ends);
    return fmt::format("The trend is steady: at this rate {} about {} after the last capture.", what,
                       formatDuration(wait));
}

} // namespace

std::vector<CaptureEntry> historyOf(std::span<const CaptureEntry> entries, const CaptureEntry& chosen) {
    std::vector<CaptureEntry> history;
    std::ranges::copy_if(entries, std::back_inserter(history), [&](const CaptureEntry& entry) {
        return entry.number <= chosen.number && entry.recording == chosen.recording &&
               isOneProcess(entry.process, chosen.process);
    });
    return history;
}

Result<std::optional<Finding>> findGrowth(std::span<const CaptureEntry> entries, const CaptureLoader& load) {
    if (entries.size() < fewestCaptures || !entries.front().time || entries.back().time <= entries.front().time) {
        return std::nullopt;
    }
    const std::size_t count = std::min(entries.size(), mostLoaded);
    std::vector<Holdings> moments;
    CapturePtr last;
    for (std::size_t i = 0; i < count; ++i) {
        const auto capture = load(entries[i * (entries.size() - 1) / (count - 1)]);
        if (!capture) {
            return fail(capture.error());
        }
        last = *capture;
        moments.push_back(holdingsOf(*last));
    }
    std::vector<std::string> texts;
    std::vector<Range> ranges;
    for (const Grower& grower : growersIn(moments)) {
        const bool moreBlocks = grower.last.blocks > grower.first.blocks + 1;
        texts.push_back(
            fmt::format("{} (by {}{})", grower.name, formatSize(grower.gain()),
                        moreBlocks ? " and " + formatCount(grower.last.blocks - grower.first.blocks, "block") : ""));
        std::ranges::copy(grower.last.ranges, std::back_inserter(ranges));
    }
    if (texts.empty()) {
        return std::nullopt;
    }
    const Duration span(entries.back().time.value_or(0) - entries.front().time.value_or(0));
    return Finding{
        FindingId::Growth, "Something keeps growing",
        fmt::format("Over {} and {}, what kept growing is {}. {}", formatDuration(span),
                    formatCount(entries.size(), "capture"), listInWords(texts), forecast(entries, *last)),
        "Compare the first capture with the last to see the new ranges, and look for what allocates them and "
        "never frees.",
        RangeSet(std::move(ranges))};
}

} // namespace fragscope
