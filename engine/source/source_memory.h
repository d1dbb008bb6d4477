#pragma once

#include "engine/source/source.h"

namespace fragscope {

/// The bytes of a dump, or of a process as it is now.
struct SourceMemory {
    MemoryPtr bytes;
    /// Why some may be absent: "not in RAM" or "not in the dump".
    std::string absence;
};

/// Fails, saying why, for any source but a dump in a file or a process on this machine.
Result<SourceMemory> memoryOf(const Source& source);
Result<SourceMemory> memoryOf(const Process& running);

} // namespace fragscope
