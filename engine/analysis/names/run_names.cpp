#include "engine/analysis/names/name_sheet.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

constexpr std::size_t fewestRepeats = 8;
constexpr std::size_t mostRegionsInShape = 4;
constexpr Bytes largestGuardInARun = 64 * kibibyte;

using Positions = std::span<const std::uint32_t>;

bool areAlike(const Region& one, const Region& other) {
    return one.range.size() == other.range.size() && one.state == other.state && one.protection == other.protection;
}

/// "8 MiB + guard", "64 KiB + 960 KiB reserved", "4 KiB rw- + 4 KiB r--"
std::string describeShape(const NameSheet& sheet, Positions shape) {
    std::vector<Region> parts;
    std::ranges::transform(shape, std::back_inserter(parts), [&](std::size_t i) { return sheet[i]; });
    const auto committed = std::ranges::count(parts, State::Committed, &Region::state);
    std::ranges::rotate(parts, std::ranges::find(parts, State::Committed, &Region::state));
    std::string text;
    for (const Region& part : parts) {
        text += text.empty() ? "" : " + ";
        if (part.state == State::Reserved) {
            const bool isGuard =
                committed > 0 && part.range.size() <= std::min(largestGuardInARun, parts.front().range.size());
            text += isGuard ? "guard" : formatSize(part.range.size()) + " reserved";
        } else {
            text += formatSize(part.range.size());
            text += committed > 1 && part.protection ? " " + formatProtection(*part.protection) : "";
        }
    }
    return text;
}

/// The number of leading regions that form complete repeats of the first `period`, or 0 if there are too few repeats.
std::size_t runLength(const NameSheet& sheet, Positions rest, std::size_t period) {
    std::size_t length = period;
    while (length < rest.size() && areAlike(sheet[rest[length]], sheet[rest[length - period]])) {
        ++length;
    }
    return length / period >= fewestRepeats ? length - length % period : 0;
}

void nameRunsAmong(NameSheet& sheet, Positions rest) {
    while (rest.size() >= fewestRepeats) {
        std::size_t period = 0;
        std::size_t length = 0;
        while (length == 0 && period < mostRegionsInShape) {
            length = runLength(sheet, rest, ++period);
        }
        if (length > 0) {
            const std::string shape = describeShape(sheet, rest.first(period));
            const std::string label =
                fmt::format("one of {} x {}", formatCount(static_cast<std::int64_t>(length / period)), shape);
            sheet.name(RegionSpan{rest.front(), rest[length - 1] + 1},
                       {.label = label, .kind = LabelKind::Run, .shape = shape});
        }
        rest = rest.subspan(std::max<std::size_t>(length, 1));
    }
}

} // namespace

// Free space may lie between the members of a run, but nothing else may.
void nameRuns(NameSheet& sheet) {
    std::vector<std::uint32_t> neighbours;
    neighbours.reserve(sheet.size());
    for (std::size_t i = 0; i <= sheet.size(); ++i) {
        if (sheet.isBlank(i)) {
            neighbours.push_back(static_cast<std::uint32_t>(i));
        } else if (i == sheet.size() || !sheet.isFree(i)) {
            nameRunsAmong(sheet, neighbours);
            neighbours.clear();
        }
    }
}

} // namespace fragscope
