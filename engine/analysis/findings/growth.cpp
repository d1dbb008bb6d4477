#include "engine/analysis/findings/growth.h"

#include "engine/analysis/findings/growers.h"
#include "engine/analysis/findings/trend.h"
#include "engine/analysis/space/allowances.h"
#include "engine/base/durations.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

using Seconds = std::chrono::duration<double>;
using Entries = std::span<const CaptureEntry>;
using Course = std::vector<TrendPoint>;

constexpr Bytes leastGrowth = 4 * mebibyte;

template <typename Figure>
Course courseOf(Entries entries, const Figure& figureOf) {
    Course course;
    course.reserve(entries.size());
    for (const CaptureEntry& entry : entries) {
        course.push_back({static_cast<double>(entry.time.value_or(0) - entries.front().time.value_or(0)) / 1000,
                          figureOf(entry.readings)});
    }
    return course;
}

Course courseOfGauge(Entries entries, Gauge gauge) {
    return courseOf(entries, [gauge](const Readings<Gauge>& readings) { return readings.orZero(gauge); });
}

/// The memory that the system cannot take back: what is resident or swapped, without cache and lazily freed pages. A
/// term counts only if every capture has it. Windows does not say what it paged out, so there it is the commit charge.
Course courseOfFootprint(Entries entries) {
    const auto known = [&](std::initializer_list<Gauge> gauges) {
        std::vector<Gauge> terms;
        std::ranges::copy_if(gauges, std::back_inserter(terms), [&](Gauge gauge) {
            return std::ranges::all_of(
                entries, [gauge](const CaptureEntry& entry) { return entry.readings[gauge].has_value(); });
        });
        return terms;
    };
    if (!traitsOf(entries.back().process.os).givesSwappedPages && !known({Gauge::CommitCharge}).empty()) {
        return courseOfGauge(entries, Gauge::CommitCharge);
    }
    if (known({Gauge::Resident}).empty()) {
        return {};
    }
    return courseOf(entries, [held = known({Gauge::Resident, Gauge::Swapped, Gauge::UnmappedShared, Gauge::PageTables}),
                              spare = known({gaugeOf(Part::CodeAndFiles), gaugeOf(Part::LazilyFreed)})](
                                 const Readings<Gauge>& readings) {
        const auto sumOf = [&](const std::vector<Gauge>& terms) {
            Bytes sum = 0;
            std::ranges::for_each(terms, [&](Gauge gauge) { sum += readings.orZero(gauge); });
            return sum;
        };
        return remainderOf(sumOf(held), sumOf(spare));
    });
}

std::string forecast(Entries entries, const Course& footprint, const Capture& last) {
    const CaptureEntry& now = entries.back();
    std::vector<std::pair<Seconds, std::string>> ends;
    const auto consider = [&](const Course& course, std::optional<std::uint64_t> room, std::string limit) {
        if (const auto rate = steadyRate(growingPart(course, 1)); room && rate && *rate > 0) {
            ends.emplace_back(Seconds(static_cast<double>(*room) / *rate), std::move(limit));
        }
    };
    const Course used = courseOfGauge(entries, Gauge::Virtual);
    const Course committed = courseOfGauge(entries, Gauge::Committed);
    consider(used, now.figures.usable(), "the address space will be full");
    consider(used, roomUnderAddressLimit(last), "the address-space limit (ulimit -v) will be reached");
    consider(committed, roomUnderDataLimit(last), "the data limit (ulimit -d) will be reached");
    consider(
        footprint, roomUnderMemoryLimit(last),
        fmt::format("the memory limit of {} will be reached", formatSize(now.readings.orZero(Gauge::MemoryLimit))));
    if (const auto limit = mappingLimitOf(last)) {
        consider(courseOfGauge(entries, Gauge::Mappings), remainderOf(*limit, now.readings.orZero(Gauge::Mappings)),
                 "the limit on mappings will be reached");
    }
    if (last.limits().commit.value_or(unlimited) != unlimited) {
        consider(committed, roomUnderCommitLimit(last), "the machine's commit limit will be reached");
    } else if (const Bytes memory = last.limits().commitPerRequest.value_or(unlimited);
               memory != unlimited && !footprint.empty()) {
        consider(footprint, remainderOf(memory, footprint.back().value),
                 "it alone will fill the machine's RAM and swap");
    }
    if (ends.empty()) {
        return steadyRate(growingPart(footprint, 1))
                   ? "The trend is steady. The source states no limit to forecast for."
                   : "The totals are too uneven for a forecast.";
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

Result<std::optional<Finding>> findGrowth(Entries entries, const CaptureLoader& load, bool isHeapTraced) {
    if (entries.empty() || !entries.front().time || entries.back().time <= entries.front().time) {
        return std::nullopt;
    }
    Course footprint = courseOfFootprint(entries);
    const std::size_t growingCount = growingPart(footprint, leastGrowth).size();
    const bool memoryGrows = growingCount > 0;
    if (memoryGrows) {
        entries = entries.last(growingCount);
        footprint.erase(footprint.begin(), footprint.end() - std::ssize(entries));
    }
    const Bytes gain = memoryGrows ? remainderOf(footprint.back().value, footprint.front().value) : 0;
    // Beside growth in RAM, that of addresses is news only if it is much larger.
    const Bytes leastAddressGrowth = std::max(leastGrowth, 4 * gain);
    const bool addressesGrow =
        keepsGrowing(courseOfGauge(entries, Gauge::Virtual), memoryGrows ? leastAddressGrowth : 1) ||
        keepsGrowing(courseOfGauge(entries, Gauge::Committed), leastAddressGrowth) ||
        keepsGrowing(courseOfGauge(entries, Gauge::Mappings), leastMoreBlocks);
    const Result<Growing> memory = memoryGrows ? explainFootprint(entries, load, isHeapTraced) : Growing();
    const Result<Growing> addresses = addressesGrow ? findAddressGrowth(entries, load, leastAddressGrowth) : Growing();
    if (!memory || !addresses) {
        return fail(memory ? addresses.error() : memory.error());
    }
    if (!memoryGrows && addresses->text.empty()) {
        return std::nullopt;
    }
    return load(entries.back()).map([&](const CapturePtr& last) {
        const Duration span(entries.back().time.value_or(0) - entries.front().time.value_or(0));
        std::string text =
            fmt::format("Over the last {} and {}, ", formatDuration(span), formatCount(entries.size(), "capture"));
        if (memoryGrows) {
            text += fmt::format("the memory that the process holds kept growing, by {} to {}. {} ", formatSize(gain),
                                formatSize(footprint.back().value), memory->text);
        } else {
            text += footprint.empty() ? "the process kept taking more addresses. "
                                      : "the process kept taking more addresses, though not more RAM. ";
        }
        text += (addresses->text.empty() ? "" : addresses->text + ' ') + forecast(entries, footprint, *last);
        std::vector<Range> ranges = memory->ranges;
        std::ranges::copy(addresses->ranges, std::back_inserter(ranges));
        return std::optional(Finding{FindingId::Growth, "Something keeps growing", std::move(text),
                                     memoryGrows ? memory->advice : addresses->advice, RangeSet(std::move(ranges))});
    });
}

} // namespace fragscope
