#include "engine/import/reading/row_log.h"

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/import/dumps/record.h"
#include "engine/model/limits.h"

#include <fmt/format.h>

namespace fragscope::formats {
namespace {

constexpr std::size_t mostLinesNamed = 5;
constexpr std::size_t longestQuote = 60;

bool isEllipsis(std::string_view word) {
    constexpr std::array<std::string_view, 8> marks{"...",   "....",   "…",      "[...]",
                                                    "(...)", "[snip]", "<snip>", "[omitted]"};
    return std::ranges::find(marks, word) != marks.end();
}

} // namespace

void RowLog::read(Range range) {
    requireFew(rows_.size() + 1, "the list of regions");
    inOrder_ = inOrder_ && (rows_.empty() || range.end > rows_.back().start);
    rows_.push_back(range);
}

void RowLog::lose(const Line& line, std::optional<Address> start) {
    requireFew(lost_.size() + 1, "the list of unreadable rows");
    lost_.push_back({line.number, line.text, start, rows_.size()});
}

void RowLog::pass(const Line& line) {
    if (!rows_.empty() && isEllipsis(line.words.back())) {
        lose(line);
        lost_.back().isEllipsis = true;
    }
}

std::vector<Range> RowLog::reportLosses(CaptureInfo& info) const {
    const RangeSet listed(lost_.empty() ? std::vector<Range>() : rows_);
    std::vector<Range> unknown;
    for (const Loss& loss : lost_) {
        const bool isLast = loss.position == rows_.size();
        const Range between{loss.position == 0 ? 0 : rows_[loss.position - 1].end,
                            isLast ? highestCeiling : rows_[loss.position].start};
        // Prose around a listing often mentions one of its rows, or ends in "...". Neither is a lost row.
        const bool isMention = loss.start && !listed.within({*loss.start, *loss.start + 1}).empty();
        if (isMention || (loss.isEllipsis && isLast && loss.text.size() > sizeof("> [omitted]"))) {
            continue;
        }
        unknown.push_back(inOrder_ ? between : Range{0, highestCeiling});
        if (unknown.size() <= mostLinesNamed) {
            info.warn(WarningCode::UnreadableRows,
                      fmt::format(R"(Line {} {}, so the space there is unknown: "{}".)", loss.line,
                                  loss.isEllipsis ? "stands for rows that were left out"
                                                  : "looks like a region but cannot be read",
                                  validUtf8(loss.text.substr(0, longestQuote))));
        }
    }
    if (unknown.size() > mostLinesNamed) {
        info.warn(WarningCode::UnreadableRows,
                  fmt::format("The same goes for {}.", formatCount(unknown.size() - mostLinesNamed, "more line")));
    }
    return unknown;
}

std::string overlapWarning(std::size_t line, Address start, std::size_t count) {
    return fmt::format("{} overlaps another region{}. Space that is listed twice is counted once.",
                       line == 0 ? fmt::format("The region at {:#x}", start) : fmt::format("Line {}", line),
                       count == 1 ? "" : fmt::format(", and so do {} more", count - 1));
}

} // namespace fragscope::formats
