#pragma once

#include "engine/base/range.h"

#include <atomic>

namespace fragscope {

/// The memory that one query may take. SQLite's own limit is for the whole process, where a runaway query would make
/// the writes of a recording fail.
class Budget {
public:
    explicit Budget(Bytes limit) : left_(static_cast<std::int64_t>(limit)) {}

    /// Charges it with all that SQLite allocates on the calling thread. It must last as long as that thread uses
    /// SQLite.
    void applyToThisThread();

    /// A negative size gives back. False once it has ended.
    bool take(std::int64_t size);
    bool hasRunOut() const { return hasRunOut_; }

    /// From any thread. Most of SQLite's work allocates, so this ends a query even between its checks for progress.
    void withdraw() { isWithdrawn_ = true; }
    bool hasEnded() const { return hasRunOut_ || isWithdrawn_; }

private:
    std::int64_t left_;
    bool hasRunOut_ = false;
    std::atomic<bool> isWithdrawn_ = false;
};

} // namespace fragscope
