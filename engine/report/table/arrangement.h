#pragma once

#include "engine/base/progress.h"
#include "engine/report/table/table.h"

#include <unordered_set>

namespace fragscope {

/// How a table is sorted, filtered and expanded.
struct Arrangement {
    /// A column's key. Empty keeps the table's own order.
    std::string sortBy;
    bool descending = false;
    /// Words that must each be in a row's text, in any column and any letter case.
    std::string filter;
    /// The identities of the rows whose children show.
    std::unordered_set<std::uint64_t> expanded;
};

/// The rows to show, in order. Numbers sort by value. Unknown values come last in both directions.
std::vector<std::size_t> arrange(const Table& table, const Arrangement& arrangement, const Progress& progress);

} // namespace fragscope
