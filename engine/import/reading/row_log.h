#pragma once

#include "engine/import/reading/lines.h"
#include "engine/model/capture.h"

#include <string>

namespace fragscope::formats {

/// Tracks the rows of one listing as they are read, so that unreadable (lost) rows are not mistaken for free space.
class RowLog {
public:
    /// Records a row that was read. Throws if there are too many rows.
    void read(Range range);
    /// Records a line that looks like a row but cannot be read. `start` is its start address, if that much is readable.
    void lose(const Line& line, std::optional<Address> start = {});
    /// Call this for every other line, which may be a "..." that stands for omitted rows.
    void pass(const Line& line);

    bool inOrder() const { return inOrder_; }
    std::size_t lostCount() const { return lost_.size(); }

    /// Returns the ranges where the lost rows may lie, and adds a warning for each of the first few.
    std::vector<Range> reportLosses(CaptureInfo& info) const;

private:
    struct Loss {
        std::size_t line = 0;
        std::string_view text;
        std::optional<Address> start;
        /// How many readable rows came before this line.
        std::size_t position = 0;
        bool isEllipsis = false;
    };

    std::vector<Range> rows_;
    std::vector<Loss> lost_;
    bool inOrder_ = true;
};

/// "Line 12 overlaps...", or for a dump, which has no lines, "The region at 0x1000 overlaps...".
std::string overlapWarning(std::size_t line, Address start, std::size_t count);

/// Sorts the rows, and trims each one so that it overlaps no earlier row. A Row has a `line` and a `range()`.
template <typename Row>
void sortAndSeparate(std::vector<Row>& rows, CaptureInfo& info) {
    std::ranges::stable_sort(rows, {}, [](const Row& row) { return row.range().start; });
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
