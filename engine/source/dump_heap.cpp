#include "engine/source/dump_heap.h"

#include "engine/base/text.h"
#include "engine/heap/heap_reader.h"
#include "engine/memory/module_files.h"
#include "engine/os/files.h"
#include "engine/os/streams.h"
#include "engine/symbols/build_ids.h"

namespace fragscope {

Result<CapturePtr> withHeapOfDump(const Imported& dump, LeakCheck leaks, Progress& progress) {
    const Capture& capture = *dump.captures.front();
    const ModuleFiles files(capture, [&](const Module& module) {
        const std::string& path = capture.text(module.path);
        const ByteSource file = isLocalPath(path) && module.buildId != StringId::None
                                    ? bytesOfFile(pathFromUtf8(validUtf8(path)))
                                    : ByteSource();
        return elfBuildId(file) == capture.text(module.buildId) ? file : ByteSource();
    });
    HeapTarget target = dumpedTarget(capture, *dump.memory, files, dump.memory->held(), progress);
    target.registers = dump.registers;
    return readHeap(target, leaks).and_then([&](Heap&& heap) {
        return withHeap(dump.captures.front(), std::move(heap));
    });
}

} // namespace fragscope
