#include "engine/analysis/names/names.h"

#include "engine/analysis/names/name_sheet.h"

#include <unordered_set>

namespace fragscope {

CapturePtr withNames(CapturePtr capture) {
    NameSheet sheet(std::move(capture));
    // The more reliable rules come first. For example, the start of Go's heap also has the shape of an arena.
    for (const auto rule :
         {nameReadHeaps, nameOtherHeaps, nameGpuMemory, nameControlFlowBitmap, nameGoHeap, nameJavaHeap,
          nameWebAssemblyMemories, nameJitCode, nameRecognisedHeaps, nameArenas, nameStacks, nameRuns}) {
        rule(sheet);
    }
    return std::move(sheet).finish();
}

std::optional<std::uint64_t> threadsWithoutStack(const Capture& capture) {
    std::unordered_set<std::uint32_t> found;
    for (const Region& region : capture.regions()) {
        if (region.role == Role::Stack && !region.isGuess()) {
            found.insert(region.threadId);
        }
    }
    if (const auto threads = capture.info().usage.threadCount) {
        return *threads - std::min<std::uint64_t>(*threads, found.size());
    }
    // Only a scan gives a start time. A scan looks at every thread, even if the capture file lacks the thread count.
    return capture.process().startTime && !found.empty() ? std::optional<std::uint64_t>(0) : std::nullopt;
}

} // namespace fragscope
