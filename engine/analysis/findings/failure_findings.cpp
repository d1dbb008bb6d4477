// What a source says failed, and which of the other findings is the cause.
#include "engine/analysis/findings/checks.h"
#include "engine/analysis/space/allowances.h"
#include "engine/analysis/space/fit.h"
#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

/// Other threads go on while a log is written, and may free a few mappings.
constexpr std::uint64_t mappingsOfSlack = 200;
/// malloc asks the system for at least this much, however small the request.
constexpr Bytes leastAskedOfSystem = mebibyte;

bool needsAddresses(const StatedFailure& failure) {
    return failure.step == FailedStep::Allocate || failure.step == FailedStep::StartTask;
}

Bytes askedOfSystem(const StatedFailure& failure) {
    return std::max(failure.size.value_or(0), leastAskedOfSystem);
}

/// Nothing if the failure is not about addresses, or the source cannot tell.
std::optional<Fit> fitOf(const Capture& capture, const StatedFailure& failure) {
    if (!needsAddresses(failure) || !failure.size) {
        return std::nullopt;
    }
    auto fit = fitRequest(capture, {.size = *failure.size, .reserveOnly = true});
    return fit ? std::optional(std::move(*fit)) : std::nullopt;
}

bool lacksAFreeBlock(const Subject& subject, const StatedFailure& failure) {
    return needsAddresses(failure) && subject.figures.largestFree.value_or(unlimited) < askedOfSystem(failure);
}

bool canExplain(const Subject& subject, const StatedFailure& failure, FindingId id) {
    const Capture& capture = subject.capture;
    const Bytes size = askedOfSystem(failure);
    const bool lackedAddresses = lacksAFreeBlock(subject, failure) ||
                                 (needsAddresses(failure) && roomUnderAddressLimit(capture).value_or(unlimited) < size);
    switch (id) {
    case FindingId::MapCount:
        return subject.figures.mappingCount.value_or(0) + mappingsOfSlack >=
               mappingLimitOf(capture).value_or(unlimited);
    case FindingId::ThreadLimit:
    case FindingId::StackSize: return failure.step == FailedStep::StartTask;
    case FindingId::StackLeak: return failure.step == FailedStep::StartTask && lackedAddresses;
    case FindingId::AddressLimit: return lackedAddresses && !lacksAFreeBlock(subject, failure);
    case FindingId::DataLimit: return roomUnderDataLimit(capture).value_or(unlimited) < size;
    case FindingId::MemoryLimit:
        return capture.info().memory.group.value_or(MemoryGroup()).kind == GroupKind::Job &&
               roomUnderMemoryLimit(capture).value_or(unlimited) < size;
    default: return !lackedAddresses;
    }
}

std::string whatFailed(const StatedFailure& failure) {
    const std::string size = failure.size ? formatSize(*failure.size) : "memory";
    switch (failure.step) {
    case FailedStep::Commit: return fmt::format("committing {} failed", size);
    case FailedStep::Protect: return fmt::format("changing the protection of {} failed", size);
    case FailedStep::StartTask:
        return failure.size ? fmt::format("a thread with a stack of {} could not be started", size)
                            : "a thread could not be started";
    case FailedStep::Place: return "a sanitizer could not place its shadow memory";
    case FailedStep::RuntimeHeap: return fmt::format("a request for {} failed inside the runtime's own heap", size);
    default: return fmt::format("a request for {} failed", size);
    }
}

void addOverlaps(const Capture& capture, Range wanted, Finding& finding) {
    std::vector<Range> ranges;
    std::vector<std::string> texts;
    const RegionSpan span = capture.regionsIn(wanted);
    for (const Region& region : std::span(capture.regions()).subspan(span.first, span.size())) {
        if (region.isUsed() && texts.size() < 3) {
            texts.push_back(fmt::format("{}-{} ({}, {})", formatAddress(region.range.start, 8),
                                        formatAddress(region.range.end, 8), blockName(capture, region),
                                        formatSize(region.range.size())));
        }
        ranges.push_back(region.isUsed() ? region.range : Range());
    }
    const std::string need = fmt::format("{}-{}", formatAddress(wanted.start, 8), formatAddress(wanted.end, 8));
    finding.text += texts.empty() ? " The source does not show what was in the way."
                                  : fmt::format(" It needs {}, which {} {}.", need, listInWords(texts),
                                                texts.size() == 1 ? "overlaps" : "overlap");
    finding.advice =
        "If that is the program's own data, make its large static arrays smaller or build for 64 bits. If it "
        R"(moves from run to run, run under "setarch -R" or lower vm.mmap_rnd_bits.)";
    finding.ranges = RangeSet(std::move(ranges));
}

const char* adviceOnUnknownCause(const Figures& figures, bool areAllRuledOut) {
    if (figures.regionCount == 0) {
        return "The source ends before the cause. Open the whole of it, such as the hs_err_pid*.log file.";
    }
    return areAllRuledOut ? "Memory may have been freed since the failure. Record the process until it fails again."
                          : "Check those on the machine, or capture the running process, which has all of the figures.";
}

/// The limits that the source shows to be far off, and those that it does not show.
void addLimitsChecked(const Subject& subject, const StatedFailure& failure, Finding& finding) {
    const Capture& capture = subject.capture;
    const CaptureInfo& info = capture.info();
    std::vector<std::string> ruledOut;
    std::vector<std::string> missing;
    const auto sort = [&](bool isKnown, const std::string& what) { (isKnown ? ruledOut : missing).emplace_back(what); };
    const bool isWhole = subject.figures.knowsLayout();
    if (needsAddresses(failure) && (!isWhole || !failure.size)) {
        sort(subject.figures.largestFree > 4 * gibibyte, "a lack of free addresses");
    }
    sort(info.usage.commit || info.host[HostFigure::AvailableRam], "a machine that is short of memory");
    if (capture.traits().hasProcessLimits) {
        sort(info.limits.addressSpace == unlimited || (info.limits.addressSpace && isWhole), "ulimit -v");
        sort(info.limits.data == unlimited || (info.limits.data && isWhole), "ulimit -d");
        sort(mappingLimitOf(capture) && (isWhole || subject.figures.mappingCount > subject.figures.regionCount),
             "vm.max_map_count");
    } else if (capture.traits().loadsPeImages) {
        sort(info.memory.group.has_value() || info.process.startTime.has_value(), "the memory limit of a job");
    }
    if (failure.step == FailedStep::StartTask && capture.traits().hasProcessLimits) {
        const auto limit = info.host[HostFigure::UserTaskLimit];
        const bool isRuledOut = limit == unlimited || info.host[HostFigure::UserTasks] ||
                                (limit && info.host[HostFigure::SystemTasks].value_or(unlimited) < *limit);
        sort(isRuledOut, limit && !isRuledOut ? fmt::format("ulimit -u ({} for all of the user's processes together)",
                                                            formatCount(*limit, "task"))
                                              : "ulimit -u");
        sort(info.host[HostFigure::GroupTaskLimit].has_value(), "the cgroup's pids.max");
    }
    finding.text += " The cause cannot be told.";
    finding.text += ruledOut.empty() ? "" : fmt::format(" The source rules out {}.", listInWords(ruledOut));
    finding.text +=
        missing.empty() ? "" : fmt::format(" The source has no figures to rule out {}.", listInWords(missing));
    finding.advice = adviceOnUnknownCause(subject.figures, missing.empty());
}

} // namespace

std::optional<FindingId> causeAmong(const Subject& subject, std::span<const Finding> findings) {
    using enum FindingId;
    const StatedFailure* const failure = subject.failure;
    if (failure == nullptr || failure->step == FailedStep::Place || failure->step == FailedStep::RuntimeHeap) {
        return std::nullopt;
    }
    // The commit limit is last, since it is the only one that is judged with some slack.
    for (const FindingId id :
         {MapCount, ThreadLimit, StackLeak, StackSize, AddressLimit, DataLimit, MemoryLimit, CommitExhausted}) {
        if (std::ranges::count(findings, id, &Finding::id) > 0 && canExplain(subject, *failure, id)) {
            return id;
        }
    }
    return std::nullopt;
}

Finding describeFailure(const Subject& subject, const StatedFailure& failure, const Finding* cause) {
    Finding finding{FindingId::FailedRequest, "A request failed",
                    fmt::format("The source says that {}.", whatFailed(failure))};
    if (failure.step == FailedStep::Place) {
        addOverlaps(subject.capture, failure.range, finding);
        return finding;
    }
    if (failure.step == FailedStep::RuntimeHeap) {
        finding.text += " That heap has a limit of its own, and the system refused nothing.";
        finding.advice =
            "Raise that limit, as with -Xmx or --max-old-space-size, or find what fills it in a heap dump.";
        return finding;
    }
    if (!needsAddresses(failure)) {
        finding.text += " The addresses were already reserved, so this is not fragmentation.";
    }
    if (cause != nullptr) {
        finding.text += fmt::format(" The finding {} has the cause.", nameOf(cause->id));
        finding.advice = fmt::format("See {}.", nameOf(cause->id));
        return finding;
    }
    const auto fit = fitOf(subject.capture, failure);
    if (fit && fit->limit) {
        finding.text += ' ' + describe(subject.capture, *fit);
        finding.advice = adviceAfter(*fit);
        finding.ranges = rangesInTheWay(*fit);
    } else if (lacksAFreeBlock(subject, failure)) {
        finding.text +=
            fmt::format(" The largest free block was only {}.", formatSize(subject.figures.largestFree.value_or(0)));
        finding.advice = adviceAfter({.limit = FitLimit::FreeBlock});
    } else {
        if (fit) {
            finding.text += fmt::format(" The address space had a usable block of {}, so this is not fragmentation.",
                                        formatSize(subject.figures.largestUsable.value_or(0)));
        }
        addLimitsChecked(subject, failure, finding);
    }
    return finding;
}

} // namespace fragscope
