#pragma once

#include "engine/model/sample.h"
#include "engine/report/table/table.h"

namespace fragscope {

Table processTable(std::vector<ListedProcess> processes);

/// Those that are in `latest` count as running.
Table sampledProcessTable(std::vector<ProcessSample> processes, std::shared_ptr<const Sample> latest);
/// Of a row of that table.
ProcessKey keyInRow(const Table& table, std::size_t row);

} // namespace fragscope
