#pragma once

#include "engine/analysis/findings/findings.h"

namespace fragscope {

/// What a check looks at.
struct Subject {
    const Capture& capture;
    const Figures& figures;
    const Readings<Gauge>& readings;
    /// Null unless the heap was read or traced.
    const Heap* heap;
    /// The failure that the source reports, if it is that of a request.
    const StatedFailure* failure = nullptr;
};

using Check = std::optional<Finding>(const Subject&);

// commit_finding.cpp
Check checkCommit;

// failure_findings.cpp
/// The one of `findings` that explains the failure.
std::optional<FindingId> causeAmong(const Subject& subject, std::span<const Finding> findings);
/// `cause` may be null.
Finding describeFailure(const Subject& subject, const StatedFailure& failure, const Finding* cause);

// heap_findings.cpp. These need the heap.
Check checkHeapHoles;
Check checkHeapLeak;

// jvm_finding.cpp. It needs the heap.
Check checkOutsideJavaHeap;

// limit_findings.cpp
Check checkAddressLimit;
Check checkDataLimit;

// map_count_finding.cpp
Check checkMapCount;

// memory_findings.cpp
Check checkUnsharedAfterFork;
Check checkUnmappedSharedMemory;
Check checkPageTables;
Check checkLazyFree;

// memory_limit_finding.cpp
Check checkMemoryLimit;

// runtime_findings.cpp
Check checkArenas;
Check checkHugePages;

// space_findings.cpp. These need to know which addresses are free.
Check checkGranularity;
Check checkLargeAddressFlag;
Check checkSplitByModule;
Check checkScatteredFree;
Check checkExhaustion;

/// For a source that has only totals.
Check checkStatedSpace;

// thread_findings.cpp
Check checkStackLeak;
Check checkStackSize;
Check checkThreadLimit;

// unseen.cpp. `heap` may be one that is not read.
std::vector<Unseen> findUnseen(const Subject& subject, const Heap* heap);

/// Whether `used` is at least nine tenths of `limit`.
constexpr bool isNearLimit(std::uint64_t used, std::uint64_t limit) {
    return used >= limit - limit / 10;
}

/// Whether a module's file name starts with any of the prefixes.
bool hasModuleStarting(const Capture& capture, std::initializer_list<std::string_view> prefixes);

} // namespace fragscope
