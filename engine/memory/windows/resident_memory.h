#pragma once

#include "engine/memory/windows/live_memory.h"

namespace fragscope {

/// The part of a running process's memory that is in its working set. Reading it pages nothing in, and disarms no guard
/// page.
class ResidentMemory : public ProcessMemory {
public:
    explicit ResidentMemory(Handle process) : process_(std::move(process)), memory_(process_.get()) {}

    Address endOfAbsence(Address absent) const override;

private:
    std::size_t readSome(Address start, std::span<char> buffer) const override;

    Handle process_;
    LiveMemory memory_;
};

} // namespace fragscope
