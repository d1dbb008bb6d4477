#include "engine/base/durations.h"

#include "engine/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace fragscope {
namespace {

struct Unit {
    std::string_view name;
    double seconds;
};

constexpr double day = 24 * 3600;
constexpr double year = 365 * day;

} // namespace

Result<Duration> parseDuration(std::string_view text) {
    constexpr std::array<Unit, 5> units{{{"ms", 0.001}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}}};
    const std::string lower = lowerCase(withPlainSpaces(text));
    const std::string_view whole = trimmed(lower);
    double count = 0;
    const auto [stop, error] = std::from_chars(std::to_address(whole.begin()), std::to_address(whole.end()), count);
    const auto unit = std::ranges::find(units, trimmed({stop, std::to_address(whole.end())}), &Unit::name);
    if (error != std::errc() || unit == units.end()) {
        return fail(Cause::BadInput, fmt::format(R"("{}" is not a duration.)", trimmed(text)),
                    "Write it with a unit: 500ms, 2s, 10m or 1.5h.");
    }
    const double seconds = count * unit->seconds;
    if (std::isnan(seconds) || seconds < 0.001 || seconds > year) {
        return fail(Cause::BadInput, fmt::format(R"("{}" is not between a millisecond and a year.)", trimmed(text)));
    }
    return Duration(std::llround(seconds * 1000));
}

std::string formatDuration(std::chrono::duration<double> duration) {
    constexpr std::array<Unit, 4> longUnits{{{"years", year}, {"days", day}, {"hours", 3600}, {"minutes", 60}}};
    Unit chosen = duration.count() < 1 ? Unit{"ms", 0.001} : Unit{"s", 1};
    const auto longer =
        std::ranges::find_if(longUnits, [&](Unit unit) { return duration.count() >= 2 * unit.seconds; });
    chosen = longer == longUnits.end() ? chosen : *longer;
    const double count = duration.count() / chosen.seconds;
    return fmt::format("{} {}", count < 9.95 ? std::round(count * 10) / 10 : std::round(count), chosen.name);
}

} // namespace fragscope
