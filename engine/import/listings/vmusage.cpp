#include "engine/import/listings/vmusage.h"

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/import/reading/decoding.h"
#include "engine/import/reading/lines.h"
#include "engine/import/reading/refusal.h"

#include <fmt/format.h>

#include <chrono>
#include <map>

namespace fragscope {
namespace {

using formats::Line;

constexpr std::size_t mostWarnings = 10;
constexpr std::array totalNames{"total", "free", "load", "vtotal", "vfree"};

/// Parses a date and a time, such as "20130221" and "06:17". The time may have seconds.
std::optional<Timestamp> timeAt(const Line& line, std::size_t index) {
    using namespace std::chrono;
    const std::string_view date = formats::unprefixed(line.word(index));
    const std::string_view clock = line.word(index + 1);
    if (date.size() != 8 || (clock.size() != 5 && clock.size() != 8) || clock[2] != ':') {
        return std::nullopt;
    }
    const auto digits = parseNumber<unsigned>(date);
    const auto hour = parseNumber<unsigned>(clock.substr(0, 2));
    const auto minute = parseNumber<unsigned>(clock.substr(3, 2));
    const auto second = clock.size() == 5 ? 0 : parseNumber<unsigned>(clock.substr(6));
    if (!digits || !hour || !minute || !second) {
        return std::nullopt;
    }
    const year_month_day calendar(year(static_cast<int>(*digits / 10000)), month(*digits / 100 % 100),
                                  day(*digits % 100));
    const auto moment = sys_days(calendar) + hours(*hour) + minutes(*minute) + seconds(*second);
    return calendar.ok() ? std::optional(milliseconds(moment.time_since_epoch()).count()) : std::nullopt;
}

std::optional<std::size_t> startOfRow(const Line& line) {
    return line.find([&](std::size_t i) { return timeAt(line, i).has_value(); });
}

/// Returns nothing unless every name is followed by a number and the machine's totals are present.
std::optional<Sample> sampleFrom(const Line& line, std::size_t start) {
    Sample sample{.time = timeAt(line, start).value_or(0)};
    // vmUsage writes "t" instead of a tab before "vfree".
    const std::string rest = replaced(line.from(start + 2), "tvfree", " vfree");
    std::map<std::string, std::uint64_t> namesakes;
    std::string name;
    for (const std::string_view word : splitWords(rest)) {
        const auto number = name.empty() ? std::nullopt : parseNumber<Bytes>(word);
        if (!number || *number > highestCeiling) {
            name.append(name.empty() ? "" : " ").append(word);
            continue;
        }
        const auto total = std::ranges::find(totalNames, name);
        if (total != totalNames.end() && (name == "total" || sample.machine[MachineGauge::Total])) {
            sample.machine.values[static_cast<std::size_t>(total - totalNames.begin())] = number;
        } else {
            // The log has no pids, so processes with the same name are distinguished by their order.
            sample.processes.push_back({{std::nullopt, namesakes[name]++, name}, {{number}}});
        }
        name.clear();
    }
    sample.sortProcesses();
    return name.empty() && sample.machine[MachineGauge::Load] ? std::optional(std::move(sample)) : std::nullopt;
}

} // namespace

bool isUsageLog(std::string head) {
    Progress progress;
    const std::string text = formats::mayBeText(head) ? formats::decodeText(std::move(head)) : "";
    formats::Lines lines(text, progress);
    while (const Line* const line = lines.next()) {
        if (line->has("vtotal") && startOfRow(*line)) {
            return true;
        }
    }
    return false;
}

Result<UsageLog> readUsageLog(std::string_view name, std::string bytes, Progress& progress) try {
    UsageLog log;
    const std::string text = formats::decodeText(std::move(bytes));
    std::size_t unread = 0;
    formats::Lines lines(text, progress);
    while (const Line* const line = lines.next()) {
        const auto start = startOfRow(*line);
        if (auto sample = start ? sampleFrom(*line, *start) : std::nullopt) {
            log.samples.push_back(std::move(*sample));
        } else if ((start || line->has("vtotal")) && ++unread <= mostWarnings) {
            log.warnings.push_back(
                fmt::format("Line {} of {} is not a whole row, and is left out.", line->number, name));
        }
    }
    if (unread > mostWarnings) {
        log.warnings.push_back(fmt::format("So are {} more.", unread - mostWarnings));
    }
    if (log.samples.empty()) {
        return fail(Cause::BadInput, fmt::format("{} has no whole row of a vmUsage log.", name));
    }
    return log;
} catch (const formats::Refusal& refusal) {
    return progress.cancelled()
               ? failCancelled()
               : fail(Cause::BadInput, fmt::format("{} cannot be read as a vmUsage log: {}.", name, refusal.what()));
}

} // namespace fragscope
