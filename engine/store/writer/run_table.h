#pragma once

#include "engine/store/database/sqlite.h"

#include <fmt/format.h>

#include <array>
#include <vector>

namespace fragscope {

/// Writes a table whose rows each stand for a run of captures, so that what did not change costs nothing.
/// Its columns are process_id, first_capture, the `Width` values of a row beginning with start, and gone_at.
template <std::size_t Width>
class RunTable {
public:
    using Row = std::array<std::int64_t, Width>;

    struct Run {
        Row row;
        std::size_t firstCapture = 0;
    };
    /// The runs of one process that have not ended, sorted by start address.
    using OpenRuns = std::vector<Run>;

    RunTable(sql::Database& database, std::string_view table)
        : insert_(database.inserter(table, Width + 3)),
          close_(database.reused(fmt::format(
              "UPDATE {} SET gone_at = ? WHERE process_id = ? AND first_capture = ? AND start = ?", table))) {}

    /// `rows` must be sorted by start address. Afterwards `open` holds their runs.
    void write(std::int64_t processId, std::size_t capture, const std::vector<Row>& rows, OpenRuns& open) {
        OpenRuns next;
        next.reserve(rows.size());
        auto old = open.begin();
        const auto closeOld = [&] { close_.with(capture, processId, old->firstCapture, old->row[0]).step(); };
        for (const Row& row : rows) {
            for (; old != open.end() && old->row[0] <= row[0] && old->row != row; ++old) {
                closeOld();
            }
            if (old != open.end() && old->row == row) {
                next.push_back(*old++);
                continue;
            }
            insert_.with(processId, capture);
            for (const std::int64_t value : row) {
                insert_.bind(value);
            }
            insert_.step();
            next.push_back({row, capture});
        }
        for (; old != open.end(); ++old) {
            closeOld();
        }
        open = std::move(next);
    }

private:
    sql::Statement& insert_;
    sql::Statement& close_;
};

} // namespace fragscope
