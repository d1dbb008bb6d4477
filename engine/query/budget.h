#pragma once

#include "engine/base/range.h"

#include <atomic>

namespace fragscope {

/// The memory that one query may use. SQLite's own limit covers the entire process, so with it a runaway query would
/// make a recording's writes fail.
class Budget {
public:
    explicit Budget(Bytes limit) : left_(static_cast<std::int64_t>(limit)) {}

    /// Charges this budget with all that SQLite allocates on the calling thread. The budget must live as long as that
    /// thread uses SQLite.
    void applyToThisThread();

    /// A negative size returns memory to the budget. The result is false once the budget has run out or been withdrawn.
    bool take(std::int64_t size);
    bool hasRunOut() const { return hasRunOut_; }

    /// Any thread may call this. Most of SQLite's work allocates, so it stops a query even between progress checks.
    void withdraw() { isWithdrawn_ = true; }
    bool hasEnded() const { return hasRunOut_ || isWithdrawn_; }

private:
    std::int64_t left_;
    bool hasRunOut_ = false;
    std::atomic<bool> isWithdrawn_ = false;
};

} // namespace fragscope
