#pragma once

#include "engine/model/process.h"
#include "engine/report/table.h"

namespace fragscope {

Table processTable(std::vector<ListedProcess> processes);

} // namespace fragscope
