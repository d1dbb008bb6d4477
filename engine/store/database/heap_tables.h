#pragma once

#include "engine/model/heap.h"
#include "engine/store/database/sqlite.h"

#include <functional>

namespace fragscope {

// A heap that was read from memory is saved with its pages and totals, and without its single blocks. Class names go
// through the table "strings".

/// The capture must have a heap. Throws sql::Failure.
void writeHeap(sql::Database& database, std::size_t number, const Capture& capture,
               const std::function<std::int64_t(std::string_view)>& idOf);

struct StoredHeap {
    Heap heap;
    /// Whether the capture has pages too. One of a dump has none.
    bool hasPages = false;
};

/// Throws Damage and sql::Failure.
StoredHeap loadHeap(const sql::Database& database, std::size_t number,
                    const std::function<std::string(std::uint64_t)>& textOf);

} // namespace fragscope
