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
    /// Row after row.
    PackedCells cells;
};

/// Gives the columns their formats. Rows point at the map if they have "start" or "allocation_base", or else
/// "owner" or "filename".
Table resultTable(const CapturePtr& capture, QueryResult result);

} // namespace fragscope
