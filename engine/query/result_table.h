#pragma once

#include "engine/model/capture.h"
#include "engine/query/packed_cells.h"

namespace fragscope {

/// The declared type of address columns. It has integer affinity, and follows a column through an alias.
constexpr std::string_view addressType = "ADDRESS_INTEGER";

struct QueryResult {
    struct ResultColumn {
        std::string name;
        std::string declaredType;
    };
    std::vector<ResultColumn> columns;
    /// The cells in row-major order.
    PackedCells cells;
};

/// Gives the columns their formats. Rows are linked to the map by a "start" or "allocation_base" column, or failing
/// that by "owner" or "filename".
Table resultTable(const CapturePtr& capture, QueryResult result);

} // namespace fragscope
