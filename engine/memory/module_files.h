#pragma once

#include "engine/base/byte_source.h"
#include "engine/memory/process_memory.h"
#include "engine/model/capture.h"

#include <map>

namespace fragscope {

/// The read-only parts of a process's modules, taken from their files. They are often not in RAM, and cores leave them
/// out. For use by one thread.
class ModuleFiles : public ProcessMemory {
public:
    /// Gives the module's file, or an empty source if the very file that was loaded is not to be had.
    using Opener = std::function<ByteSource(const Module&)>;

    /// The capture must outlive this object. Each file is opened when it is first needed.
    ModuleFiles(const Capture& capture, Opener open) : capture_(capture), open_(std::move(open)) {}

    Address endOfAbsence(Address absent) const override;

private:
    std::size_t readSome(Address start, std::span<char> buffer) const override;

    const Capture& capture_;
    Opener open_;
    mutable std::map<Address, ByteSource> files_;
};

} // namespace fragscope
