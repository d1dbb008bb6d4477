#pragma once

#include "engine/store/database/sqlite.h"

namespace fragscope {

/// Nothing can interrupt a call of one of SQLite's functions, and a few take hours or overflow the stack on long
/// arguments. This makes those refuse such arguments. On any others they answer as ever.
void refuseCostlyCalls(const sql::Database& database);

} // namespace fragscope
