#pragma once

#include "engine/memory/process_memory.h"
#include "engine/os/linux/proc_dir.h"

namespace fragscope {

/// The memory of a running process, which is not stopped. Reading a page brings it into memory.
class LiveMemory : public ProcessMemory {
public:
    /// `task` is the process's folder in /proc. Fails if this user may not read the memory.
    static OrErrno<LiveMemory> open(const ProcDir& task);

    Address endOfAbsence(Address absent) const override;

private:
    explicit LiveMemory(FileDescriptor file) : file_(std::move(file)) {}

    std::size_t readSome(Address start, std::span<char> buffer) const override;

    FileDescriptor file_;
};

} // namespace fragscope
