#pragma once

#include "engine/memory/process_memory.h"
#include "engine/os/windows/system.h"

namespace fragscope {

/// The memory of a running process, which is not stopped. Reading a page brings it into memory. Reading a guard page
/// disarms it, so the caller must read only regions that it knows to be readable.
class LiveMemory : public ProcessMemory {
public:
    /// The handle must outlive this object.
    explicit LiveMemory(HANDLE process) : process_(process) {}

    Address endOfAbsence(Address absent) const override;

private:
    std::size_t readSome(Address start, std::span<char> buffer) const override;

    HANDLE process_;
};

} // namespace fragscope
