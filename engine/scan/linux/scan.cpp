#include "engine/scan/scan.h"

#include "engine/base/units.h"
#include "engine/heap/heap_reader.h"
#include "engine/heap/passes.h"
#include "engine/memory/linux/resident_memory.h"
#include "engine/memory/module_files.h"
#include "engine/os/linux/read_ahead.h"
#include "engine/scan/common.h"
#include "engine/scan/linux/cgroups.h"
#include "engine/scan/linux/heap_access.h"
#include "engine/scan/linux/huge_pages.h"
#include "engine/scan/linux/mapped_files.h"
#include "engine/scan/linux/memory_files.h"
#include "engine/scan/linux/process_facts.h"
#include "engine/scan/linux/target_limits.h"
#include "engine/scan/linux/thread_clues.h"
#include "engine/scan/linux/yama.h"
#include "engine/symbols/build_ids.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <system_error>
#include <thread>

namespace fragscope {
namespace {

constexpr int mostAttempts = 8;
constexpr std::chrono::milliseconds pauseBetweenAttempts(2);

std::string permissionAdvice() {
    if (::geteuid() == 0) {
        return "Even root needs the CAP_SYS_PTRACE capability for it; in a container, start with --cap-add SYS_PTRACE.";
    }
    return "It belongs to another user or has more privileges. Capture it with \"sudo fragscope-cli capture PID -o "
           "FILE\" and open the file, or give fragscope the CAP_SYS_PTRACE capability.";
}

class Scan {
public:
    Scan(const ProcDir& proc, const ProcDir& process, const ScanRequest& request, const Heap* earlier,
         Progress& progress)
        : proc_(proc), process_(process), request_(request), earlier_(earlier), progress_(progress) {}

    Result<HeapPass> run() {
        for (int attempt = 1; attempt <= mostAttempts; ++attempt) {
            const auto leader = readStat(process_);
            if (!leader) {
                return failWith(leader.error());
            }
            if (request_.startTime && request_.startTime != leader->startTime) {
                return failWith(ESRCH);
            }
            if (leader->isKernelThread) {
                return fail(Cause::BadInput,
                            fmt::format("Process {} ({}) is a kernel thread, which has no address space.", request_.pid,
                                        leader->name));
            }
            const auto task = taskWithMemory(process_);
            auto capture = task ? scanThrough(*task, *leader) : failWith(task.error());
            if (capture || capture.error().cause != Cause::TargetGone) {
                return capture;
            }
            // The address space went away, but the process may have a new one.
            std::this_thread::sleep_for(pauseBetweenAttempts * attempt);
        }
        if (!taskWithMemory(process_)) {
            return failWith(ESRCH);
        }
        return fail(Cause::System, fmt::format("Process {} kept replacing its program during the scan.", request_.pid),
                    "Try again when it has settled.");
    }

private:
    // An open maps file is tied to one address space. If that address space still exists at the end of the scan,
    // everything that was read in between describes it.
    Result<HeapPass> scanThrough(const ProcDir& task, const TaskStat& leader) {
        const auto file = task.open(request_.detail == Detail::Layout ? "maps" : "smaps");
        if (!file) {
            return failWith(file.error());
        }
        ReadAhead reader(*file, request_.mayStartThreads);
        const auto stat = readStat(task);
        if (!stat || stat->codeEnd == 0) {
            return failWith(ESRCH);
        }
        const std::string status = task.read("status").value_or("");
        const Pid pid = parseNumber<Pid>(wordAfter(status, "Tgid:")).value_or(request_.pid);
        if (pid != request_.pid) {
            return fail(Cause::NotFound, fmt::format("{} is a thread of process {}.", request_.pid, pid),
                        "Give that pid.");
        }
        CaptureInfo info{.process = describeProcess(pid, readStat(process_).value_or(leader), task, *stat, status),
                         .time = timeNow(),
                         .usage = readUsage(proc_, status),
                         .host = readTaskLimits(proc_, task, status)};
        if (request_.withTotals && request_.detail == Detail::Layout) {
            info.usage.resident = kibibytesAfter(status, "VmRSS:");
            info.memory.totals = {{kibibytesAfter(status, "RssAnon:"), kibibytesAfter(status, "RssShmem:"),
                                   kibibytesAfter(status, "VmSwap:")}};
        }
        info.memory.totals[Total::PageTables] = kibibytesAfter(status, "VmPTE:");
        auto capture = readMaps(reader, stat->virtualBytes).and_then([&](ProcMaps&& maps) {
            return readAll(task, std::move(info), maps);
        });

        // After exit or exec the kernel ends the text early with no error, and from then on the file is empty.
        std::array<std::byte, 1> firstByte{};
        return file->readAt(0, firstByte).value_or(0) == 0 ? failWith(ESRCH) : std::move(capture);
    }

    Result<ProcMaps> readMaps(ReadAhead& reader, Bytes expectedBytes) {
        const auto inContext = [this](const Error& error) {
            return Error{error.cause, fmt::format("In the memory map of process {}, {}.", request_.pid, error.message)};
        };
        ProcMapsParser parser;
        while (!progress_.cancelled()) {
            const auto text = reader.next();
            if (!text) {
                return failWith(text.error());
            }
            if (text->empty()) {
                return std::move(parser).finish().map_error(inContext);
            }
            if (const auto fed = parser.feed(*text); !fed) {
                return fail(inContext(fed.error()));
            }
            progress_.report(std::min(parser.mappedBytes(), expectedBytes), expectedBytes);
        }
        return failCancelled();
    }

    Result<HeapPass> readAll(const ProcDir& task, CaptureInfo info, ProcMaps& maps) const {
        std::optional<ResidentMemory> memory;
        if (request_.detail == Detail::Heap) {
            auto opened = openUnlessRefusedBefore(proc_, task, info.process);
            if (opened) {
                memory.emplace(std::move(*opened));
            } else if (opened.error() == EACCES || opened.error() == EPERM) {
                info.warn(
                    WarningCode::HeapDenied,
                    whyHeapIsDenied(request_.pid, proc_.readNumber("sys/kernel/yama/ptrace_scope"), ::geteuid() == 0));
            }
        }
        return classify(task, std::move(info), maps, memory ? &*memory : nullptr)
            .and_then([&](CapturePtr&& capture) -> Result<HeapPass> {
                if (!memory || capture->pages() == nullptr) {
                    return HeapPass{std::move(capture)};
                }
                const ModuleFiles files(*capture, [&](const Module& module) {
                    const Mapping& first = *maps.mappingAt(module.range.start);
                    return openMappedFile(task, first, maps.backingOf(first));
                });
                HeapTarget target = runningTarget(*capture, *memory, files, progress_);
                target.heldByKernel = [&task] { return valuesHeldByKernel(task); };
                return readHeap(target, request_.leaks, earlier_).map([&](Heap&& heap) {
                    return HeapPass{capture, std::move(heap)};
                });
            });
    }

    Result<CapturePtr> classify(const ProcDir& task, CaptureInfo info, ProcMaps& maps,
                                const ProcessMemory* memory) const {
        const Bytes pageSize = systemPageSize();
        const PageMap pageMap(task, pageSize);
        // The pages are read first, so that they are as close in time to the counters as possible.
        std::optional<PageSet> pages;
        if (request_.detail >= Detail::Pages && pageMap.isOpen()) {
            pages = pageMap.readPages(maps, {0, highestUsed(maps)}, progress_);
        } else if (request_.detail >= Detail::Pages) {
            info.warn(WarningCode::UnknownPages,
                      "The kernel does not give this process's pagemap, so the capture has no pages.");
        }
        if (progress_.cancelled()) {
            return failCancelled();
        }
        const bool mayTrace = memory != nullptr || yamaAllows(proc_, request_.pid);
        if (mayTrace && maps.sums.orZero(Counter::Huge) > 0) {
            sampleBlankHugePages(task, pageMap, maps, pageSize);
        }
        const std::vector<ThreadClue> clues = readThreadClues(task, info.process, mayTrace);
        maps.guardMarkers = pageMap.guardMarkersIn(unguardedStacks(maps, clues));
        resolveFileNames(task, maps);
        readSurroundings(task, maps, info);
        std::unordered_map<std::uint32_t, std::string> buildIds;
        const auto readHeaders = [&](const Mapping& mapping) {
            const ByteSource file = openMappedFile(task, mapping, maps.backingOf(mapping));
            buildIds[mapping.backing] = elfBuildId(file);
            return segmentsOf(file);
        };
        const LinuxFindings findings{.images = findImages(maps, pageSize, readHeaders),
                                     .stacks = findStacks(maps, clues, pageSize),
                                     .countPages = [&](Range range) { return pageMap.countPages(range); },
                                     .buildIdOf = [&](const FoundImage& image) { return buildIds[image.backing]; },
                                     .nameOfThread = [&task, program = info.process.name](
                                                         std::uint32_t id) { return nameOfThread(task, id, program); }};
        if (memory) {
            info.host[HostFigure::EndedThreads] =
                countEndedThreads(maps, findings.stacks, *memory, info.process.bits.value_or(64));
        }
        info.limits = readLimits(proc_, task, maps, findings.images);
        auto capture = linuxCapture(std::move(info), maps, findings);
        return capture && pages ? withPages(std::move(*capture), std::move(*pages)) : capture;
    }

    void readSurroundings(const ProcDir& task, ProcMaps& maps, CaptureInfo& info) const {
        CgroupSearch search{.proc = proc_,
                            .mounts = parseMounts(proc_.read("self/mountinfo").value_or("")),
                            .membership = task.read("cgroup").value_or(""),
                            .pid = request_.pid,
                            .withOthers = request_.detail >= Detail::Counters};
        search.lazilyFreed = maps.sums.orZero(Counter::LazilyFreed);
        info.memory.group = readMemoryGroup(search);
        readGroupTasks(search, info.host);
        if (request_.detail >= Detail::Counters) {
            findMemoryFiles(task, maps, info.memory);
        }
    }

    tl::unexpected<Error> failWith(int errorNumber) const {
        if (errorNumber == EACCES || errorNumber == EPERM) {
            return fail(Cause::Denied, fmt::format("Permission to read process {} was denied.", request_.pid),
                        permissionAdvice());
        }
        if (errorNumber == ESRCH || errorNumber == ENOENT) {
            return failAsExited(request_.pid);
        }
        return fail(Cause::System, fmt::format("Cannot read process {}: {}.", request_.pid,
                                               std::generic_category().message(errorNumber)));
    }

    const ProcDir& proc_;
    const ProcDir& process_;
    const ScanRequest& request_;
    const Heap* earlier_;
    Progress& progress_;
};

} // namespace

Result<MemoryPtr> openMemory(const Process& process) {
    const Pid pid = process.pid.value_or(0);
    const auto folder = ProcDir::root().and_then([&](const ProcDir& root) { return root.folder(std::to_string(pid)); });
    const auto stat = folder.and_then(readStat);
    if (!stat || process.startTime != stat->startTime) {
        return failAsExited(pid);
    }
    auto memory =
        taskWithMemory(*folder).and_then([&](const ProcDir& task) { return ResidentMemory::open(task, pid); });
    if (!memory && memory.error() != EACCES && memory.error() != EPERM) {
        return failAsExited(pid);
    }
    return memory ? Result<MemoryPtr>(std::make_shared<const ResidentMemory>(std::move(*memory)))
                  : fail(Cause::Denied,
                         fmt::format("Reading the memory of process {} takes a debugger's permission.", pid),
                         "Run fragscope as root, or with CAP_SYS_PTRACE.");
}

Result<CapturePtr> scanProcess(const ScanRequest& request, Progress& progress) {
    const auto proc = ProcDir::root();
    const auto process = proc.and_then([&](const ProcDir& root) { return root.folder(std::to_string(request.pid)); });
    if (process) {
        return readUntilSettled(
            [&](const Heap* earlier) { return Scan(*proc, *process, request, earlier, progress).run(); });
    }
    if (process.error() == EACCES || process.error() == EPERM) {
        return fail(Cause::Denied, fmt::format("/proc hides process {} from this user.", request.pid),
                    permissionAdvice());
    }
    if (request.startTime) {
        return failAsExited(request.pid);
    }
    return fail(Cause::NotFound, fmt::format("There is no process {}.", request.pid));
}

} // namespace fragscope
