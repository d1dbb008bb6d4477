#pragma once

#include "engine/base/pid.h"
#include "engine/memory/linux/live_memory.h"

namespace fragscope {

/// The part of a running process's memory that is in RAM. Reading it pages nothing in and unshares nothing: a page that
/// is swapped out, or was never touched, is absent.
class ResidentMemory : public ProcessMemory {
public:
    /// `task` is the process's folder in /proc. Fails if this user may not read the memory.
    static OrErrno<ResidentMemory> open(const ProcDir& task, Pid pid);

    Address endOfAbsence(Address absent) const override;

private:
    ResidentMemory(LiveMemory memory, FileDescriptor pageMap, Pid pid)
        : memory_(std::move(memory)), pageMap_(std::move(pageMap)), pid_(pid) {}

    std::size_t readSome(Address start, std::span<char> buffer) const override;

    LiveMemory memory_;
    FileDescriptor pageMap_;
    Pid pid_;
};

} // namespace fragscope
