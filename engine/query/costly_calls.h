#pragma once

#include "engine/store/database/sqlite.h"

namespace fragscope {

/// A call to an SQLite function cannot be interrupted, and on long arguments a few take hours or overflow the stack.
/// This makes those functions refuse such arguments. Other calls behave as usual.
void refuseCostlyCalls(const sql::Database& database);

} // namespace fragscope
