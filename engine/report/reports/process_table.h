#pragma once

#include "engine/model/sample.h"
#include "engine/report/table/table.h"

namespace fragscope {

Table processTable(std::vector<ListedProcess> processes);

/// The processes that are in `latest` count as running.
Table sampledProcessTable(std::vector<ProcessSample> processes, std::shared_ptr<const Sample> latest);
/// The key of the process in a row of sampledProcessTable().
ProcessKey keyInRow(const Table& table, std::size_t row);

} // namespace fragscope
