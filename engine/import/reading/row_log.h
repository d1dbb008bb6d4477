#pragma once

#include "engine/import/reading/lines.h"
#include "engine/model/capture.h"

#include <string>

namespace fragscope::formats {

/// Warnings name at most this many lines of one listing.
constexpr std::size_t mostLinesNamed = 5;

/// Tracks the rows of one listing as they are read, so that unreadable (lost) rows are not mistaken for free space.
class RowLog {
public:
    /// Records a row that was read. Throws if there are too many rows.
    void read(Range range);
    /// Records a line that looks like a row but cannot be read. `start` is its start address, if that much is readable.
    void lose(const Line& line, std::optional<Address> start = {});
    /// Records that the row of this line was dropped, since its bounds cannot be right.
    void drop(std::size_t line);

    /// Call this for every other line. Between two rows that do not touch, any text may stand for omitted rows.
    void pass(const Line& line);

    /// Remembers whether the line is a command that filters the next listing. pass() calls this.
    void noteCommand(const Line& line);

    /// Call this when a total that the source states proves that no row was omitted.
    void trustAsWhole();

    /// An empty log for the next listing in the same text. The command that makes that listing was read into this one.
    RowLog successor() const;

    bool inOrder() const { return inOrder_; }
    std::size_t lostCount() const { return lostCount_; }

    /// Returns the ranges where the lost rows may lie, and adds a warning for each of the first few.
    std::vector<Range> reportLosses(CaptureInfo& info) const;

private:
    enum class Sort : std::uint8_t { Unreadable, Garbled, Ellipsis, Interruption, Filter };

    struct Loss {
        Sort sort = Sort::Unreadable;
        std::size_t line = 0;
        std::string_view text;
        /// How many readable rows came before this line.
        std::size_t position = 0;
        std::optional<Address> start;
    };

    /// Empty if the line hides no rows after all.
    Range rangeOf(const Loss& loss, const RangeSet& listed) const;
    void add(const Loss& loss);

    std::vector<Range> rows_;
    std::vector<Loss> lost_;
    /// The filter or ellipsis that applies if a row comes next.
    std::optional<Loss> filter_;
    std::optional<Loss> leadingEllipsis_;
    std::size_t lostCount_ = 0;
    bool inOrder_ = true;
};

/// "Line 12 overlaps...", or for a dump, which has no lines, "The region at 0x1000 overlaps...".
std::string overlapWarning(std::size_t line, Address start, std::size_t count);

template <typename Row>
void sortByStart(std::vector<Row>& rows) {
    const auto startOf = [](const Row& row) { return row.range().start; };
    if (!std::ranges::is_sorted(rows, {}, startOf)) {
        std::ranges::stable_sort(rows, {}, startOf);
    }
}

/// Drops the rows of a text that enclose another row, as one does that has gained or lost a digit.
template <typename Row>
void dropEnclosingRows(std::vector<Row>& rows, RowLog& log) {
    sortByStart(rows);
    std::size_t kept = 0;
    for (Row& row : rows) {
        // A mapping that grows while it is read comes again with the same start.
        while (kept > 0 && rows[kept - 1].line != 0 && rows[kept - 1].range().start < row.range().start &&
               rows[kept - 1].range().end > row.range().end) {
            log.drop(rows[--kept].line);
        }
        if (Row& place = rows[kept++]; &place != &row) {
            place = std::move(row);
        }
    }
    rows.resize(kept);
}

/// Sorts the rows, and trims each one so that it overlaps no earlier row. A Row has a `line` and a `range()`.
template <typename Row>
void sortAndSeparate(std::vector<Row>& rows, CaptureInfo& info) {
    sortByStart(rows);
    std::size_t overlaps = 0;
    std::pair<std::size_t, Address> first;
    Range previous;
    for (Row& row : rows) {
        const Range listed = row.range();
        if (listed.start < previous.end && listed != previous && overlaps++ == 0) {
            first = {row.line, listed.start};
        }
        row.range().start = std::max(listed.start, previous.end);
        previous = listed.end > previous.end ? listed : previous;
    }
    std::erase_if(rows, [](const Row& row) { return row.range().empty(); });
    if (overlaps > 0) {
        info.warn(WarningCode::OverlappingRows, overlapWarning(first.first, first.second, overlaps));
    }
}

} // namespace fragscope::formats
