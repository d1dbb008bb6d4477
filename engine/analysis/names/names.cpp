#include "engine/analysis/names/names.h"

#include "engine/analysis/names/name_sheet.h"

#include <unordered_set>

namespace fragscope {

CapturePtr withNames(CapturePtr capture) {
    NameSheet sheet(std::move(capture));
    // The surer rules come first: the start of Go's heap, for one, also has the shape of an arena.
    for (const auto rule : {nameGpuMemory, nameControlFlowBitmap, nameGoHeap, nameJavaHeap, nameWebAssemblyMemories,
                            nameJitCode, nameArenas, nameStacks, nameRuns}) {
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
    // A live scan, which alone gives a start time, looked at every thread even if its file did not keep the count.
    return capture.process().startTime && !found.empty() ? std::optional<std::uint64_t>(0) : std::nullopt;
}

} // namespace fragscope
