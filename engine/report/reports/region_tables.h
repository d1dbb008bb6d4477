#pragma once

#include "engine/model/capture.h"
#include "engine/report/table/table.h"

namespace fragscope {

/// Every region with every field, free ones too. Its columns are also those of the SQL view "memmap".
Table regionTable(const CapturePtr& capture);

/// A row for each allocation and free block. An allocation with several regions has them as child rows.
Table allocationTable(const CapturePtr& capture);

} // namespace fragscope
