#include "engine/query/budget.h"

#include <sqlite3.h>

namespace fragscope {
namespace {

/// The bytes of bookkeeping that the C library adds to each block.
constexpr std::int64_t overhead = 16;

thread_local Budget* budgetOfThread = nullptr;
sqlite3_mem_methods plain;

/// Charges for any bytes that the allocator gave beyond the request, since release() credits the block's full size.
void* chargeSlack(void* block, int size) {
    if (budgetOfThread && block) {
        budgetOfThread->take(plain.xSize(block) - size);
    }
    return block;
}

void* allocate(int size) {
    const bool allowed = budgetOfThread == nullptr || budgetOfThread->take(size + overhead);
    return allowed ? chargeSlack(plain.xMalloc(size), size) : nullptr;
}

void* reallocate(void* block, int size) {
    const bool allowed = budgetOfThread == nullptr || budgetOfThread->take(size - plain.xSize(block));
    return allowed ? chargeSlack(plain.xRealloc(block, size), size) : nullptr;
}

void release(void* block) {
    if (budgetOfThread) {
        budgetOfThread->take(-plain.xSize(block) - overhead);
    }
    plain.xFree(block);
}

bool wrapAllocator() noexcept {
    if (sqlite3_config(SQLITE_CONFIG_GETMALLOC, &plain) != SQLITE_OK) {
        return false;
    }
    sqlite3_mem_methods counting = plain;
    counting.xMalloc = allocate;
    counting.xRealloc = reallocate;
    counting.xFree = release;
    return sqlite3_config(SQLITE_CONFIG_MALLOC, &counting) == SQLITE_OK;
}

/// This runs at startup, because SQLite accepts an allocator only before its first use, which is seldom a query.
[[maybe_unused]] const bool isWrapped = wrapAllocator();

} // namespace

void Budget::applyToThisThread() {
    budgetOfThread = this;
}

bool Budget::take(std::int64_t size) {
    left_ -= size;
    hasRunOut_ = hasRunOut_ || left_ < 0;
    return !hasEnded();
}

} // namespace fragscope
