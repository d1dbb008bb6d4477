#include "engine/scan/scan.h"

#include "engine/heap/heap_reader.h"
#include "engine/heap/passes.h"
#include "engine/memory/dump_memory.h"
#include "engine/memory/windows/resident_memory.h"
#include "engine/os/file_system.h"
#include "engine/scan/common.h"
#include "engine/scan/windows/mapped_files.h"
#include "engine/scan/windows/process_access.h"
#include "engine/scan/windows/process_facts.h"
#include "engine/scan/windows/working_set_calls.h"

#include <fmt/format.h>

#include <system_error>

namespace fragscope {
namespace {

constexpr DWORD dyingMilliseconds = 500;

class Scan {
public:
    Scan(const OpenedProcess& opened, const ScanRequest& request, Progress& progress)
        : process_(opened.handle.get()), canRead_(opened.canRead), request_(request), progress_(progress) {
        ::GetSystemInfo(&system_);
    }

    Result<CapturePtr> run() {
        const std::vector<SystemProcess> all = systemProcesses();
        const auto found = std::ranges::find(all, request_.pid, &SystemProcess::pid);
        if (found == all.end() || (request_.startTime && request_.startTime != found->startTime)) {
            return failAsExited(request_.pid);
        }
        auto capture = captureOf(*found);
        // A dying process refuses calls a moment before it counts as having exited.
        if (!capture && capture.error().cause == Cause::System) {
            ::Sleep(dyingMilliseconds);
        }
        return hasExited(process_) ? failAsExited(request_.pid) : capture;
    }

private:
    Result<CapturePtr> captureOf(const SystemProcess& process) {
        CaptureInfo info{.process = describeProcess(process, process_), .time = timeNow()};
        info.process.largeAddressAware = isLargeAddressAware(process_, info.process.bits.value_or(64));
        const Address systemTop = toAddress(system_.lpMaximumApplicationAddress) + 1;
        if (const auto walked = walk(info.process.bits == 32 ? 4 * gibibyte : systemTop); !walked) {
            return fail(walked.error());
        }
        info.limits = windowsLimits(info.process, systemTop, blocks_);
        info.limits.ceiling = std::min(info.limits.ceiling, walkedUpTo_);
        readCommit(info);
        info.memory.totals[Total::CommitCharge] = process.commitCharge;
        info.memory.group = jobOf(process_);
        info.usage.threadCount = process.threadIds.size();
        // The system lists threads in the order of their creation.
        info.firstThreadId = process.threadIds.front();

        // The working set is read first, because reading the target's memory pages it in. Even Detail::Layout needs the
        // state of each allocation's first page, so that the search for heaps reads only resident pages.
        const bool counted = request_.detail != Detail::Layout;
        const auto read = counted ? readWorkingSet : readFirstPages;
        const std::optional<WorkingSet> workingSet =
            read(workingSetCallsFor(process_, progress_), blocks_, system_.dwPageSize);
        if (request_.withTotals && (!counted || !workingSet)) {
            info.usage.resident = process.residentBytes;
            info.memory.totals[Total::Unique] = process.privateWorkingSet;
        }
        WindowsFindings findings{.workingSet = counted ? workingSet : std::nullopt};
        if (progress_.cancelled()) {
            return failCancelled();
        }
        findings.files = readMappedFiles(process_, blocks_);
        const LiveMemory bytes(process_);
        const WindowsMemory memory{blocks_, bytes, workingSet ? &*workingSet : nullptr, info.process.bits.value_or(64)};
        findings.landmarks = findLandmarks(memory, threadsOf(process));

        if (!canRead_) {
            info.warn(
                WarningCode::ProtectedProcess,
                "This process is protected: its layout is complete, but stacks, heaps and some files have no names.");
        } else if (counted && !workingSet) {
            info.warn(WarningCode::UnknownPages,
                      "The system does not give this process's working set, so resident sizes are unknown.");
        }
        auto capture = windowsCapture(std::move(info), blocks_, findings);
        if (capture && workingSet && request_.detail >= Detail::Pages) {
            capture = withPages(std::move(*capture), workingSet->pages());
        }
        return capture && request_.detail == Detail::Heap ? withItsHeap(*capture, bytes) : capture;
    }

    // Only the working set is read, so that nothing is paged in and no guard page is disarmed.
    Result<CapturePtr> withItsHeap(const CapturePtr& capture, const ProcessMemory& bytes) const {
        if (capture->pages() == nullptr) {
            return withHeap(capture, {});
        }
        const ConfinedMemory memory(bytes, capture->pages()->resident());
        const DumpMemory noFiles;
        const HeapTarget target = runningTarget(*capture, memory, noFiles, progress_);
        return readUntilSettled([&](const Heap* earlier) {
            return readHeap(target, request_.leaks, earlier).map([&](Heap&& heap) {
                return HeapPass{capture, std::move(heap)};
            });
        });
    }

    // Each block starts at the address that was queried, so blocks never overlap, whatever the target does meanwhile.
    Result<void> walk(Address top) {
        for (MEMORY_BASIC_INFORMATION block{}; walkedUpTo_ < top && !progress_.cancelled();
             walkedUpTo_ += block.RegionSize) {
            if (::VirtualQueryEx(process_, toPointer(walkedUpTo_), &block, sizeof(block)) == 0) {
                const DWORD error = ::GetLastError();
                if (error == ERROR_INVALID_PARAMETER && walkedUpTo_ > gibibyte) {
                    break;
                }
                return fail(Cause::System, fmt::format("Cannot read the map of process {}: {}", request_.pid,
                                                       messageFor({static_cast<int>(error), std::system_category()})));
            }
            if (block.State != MEM_FREE) {
                blocks_.push_back(windowsRegion({walkedUpTo_, walkedUpTo_ + block.RegionSize},
                                                toAddress(block.AllocationBase), block.AllocationProtect, block.State,
                                                block.Protect, block.Type));
            }
        }
        return progress_.cancelled() ? failCancelled() : Result<void>();
    }

    static void readCommit(CaptureInfo& info) {
        if (MEMORYSTATUSEX status{.dwLength = sizeof(status)}; ::GlobalMemoryStatusEx(&status) != 0) {
            info.limits.commit = status.ullTotalPageFile;
            info.usage.commit = status.ullTotalPageFile - status.ullAvailPageFile;
        }
    }

    HANDLE process_;
    bool canRead_;
    const ScanRequest& request_;
    Progress& progress_;
    SYSTEM_INFO system_{};
    std::vector<Region> blocks_;
    Address walkedUpTo_ = 0;
};

} // namespace

Result<MemoryPtr> openMemory(const Process& process) {
    const Pid pid = process.pid.value_or(0);
    return openForScan(pid).and_then([&](OpenedProcess&& opened) -> Result<MemoryPtr> {
        const auto isIt = [&](const SystemProcess& one) {
            return one.pid == pid && one.startTime == process.startTime;
        };
        if (std::ranges::none_of(systemProcesses(), isIt)) {
            return failAsExited(pid);
        }
        if (!opened.canRead) {
            return fail(Cause::Denied, fmt::format("Process {} is protected, so its memory cannot be read.", pid));
        }
        return std::make_shared<const ResidentMemory>(std::move(opened.handle));
    });
}

Result<CapturePtr> scanProcess(const ScanRequest& request, Progress& progress) {
    const auto opened = openForScan(request.pid);
    if (opened) {
        return Scan(*opened, request, progress).run();
    }
    return opened.error().cause == Cause::NotFound && request.startTime ? failAsExited(request.pid)
                                                                        : fail(opened.error());
}

} // namespace fragscope
