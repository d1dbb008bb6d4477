#include "engine/source/source_memory.h"

namespace fragscope {

Result<SourceMemory> memoryOf(const Source& source) {
    if (source.memory) {
        return SourceMemory{source.memory, "not in the dump"};
    }
    if (source.isLive() && source.machine == thisMachine()) {
        return memoryOf(source.captures.front()->process());
    }
    if (source.isLive()) {
        return fail(Cause::BadInput, "The contents of memory are never sent from another machine.",
                    "Run fragscope-cli there.");
    }
    return source.holdsMemory
               ? fail(Cause::BadInput, "A dump's memory cannot be read from a pipe.", "Save the dump to a file first.")
               : fail(Cause::BadInput, source.name + " does not hold the contents of memory.",
                      "Give a running process, a core or a minidump.");
}

Result<SourceMemory> memoryOf(const Process& running) {
    return openMemory(running).map([](MemoryPtr&& bytes) { return SourceMemory{std::move(bytes), "not in RAM"}; });
}

} // namespace fragscope
