#include "engine/analysis/findings/findings.h"

#include "engine/analysis/findings/checks.h"
#include "engine/analysis/names/names.h"
#include "engine/analysis/traces/moment.h"
#include "engine/analysis/usage/heap_wording.h"
#include "engine/analysis/usage/memory_wording.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

std::vector<std::string> caveatsFor(const Capture& capture, const Figures& figures) {
    std::vector<std::string> caveats;
    if (!figures.free) {
        caveats.emplace_back("The source does not say which addresses are free, so fragmentation was not judged.");
    }
    if (const auto& group = capture.info().memory.group;
        group && group->kind == GroupKind::Job && !group->figures[GroupFigure::Limit]) {
        caveats.emplace_back("The process is in a job whose memory limit could not be read, so none is assumed.");
    }
    if (!capture.traits().hasProcessLimits) {
        return caveats;
    }
    if (!capture.limits().addressSpace) {
        caveats.emplace_back("The source does not give the address-space limit (ulimit -v), so none is assumed.");
    }
    if (!capture.info().memory.group) {
        caveats.emplace_back("The source does not give the memory limit of the cgroup, so none is assumed.");
    }
    if (!threadsWithoutStack(capture)) {
        caveats.emplace_back("The source does not list the threads, so leaked stacks look like live ones.");
    }
    if (!capture.hasCounters()) {
        caveats.emplace_back(
            "The capture has no counters, so huge pages, shared memory and lazily freed pages were not judged.");
    }
    return caveats;
}

void addCaveatsOnHeap(const Subject& subject, const Heap* heap, std::vector<std::string>& caveats) {
    if (!subject.heap) {
        const Error why = whyNoHeap(subject.capture, heap);
        // A denial is among the capture's warnings.
        caveats.push_back((why.cause == Cause::Denied ? "" : why.message + ' ') + "What malloc holds was not judged.");
        return;
    }
    std::ranges::move(doubtsAbout(*subject.heap), std::back_inserter(caveats));
    if (subject.heap->basis == HeapBasis::Trace) {
        return;
    }
    if (subject.heap->allocatorNamed(AllocatorName::Glibc) == nullptr) {
        caveats.emplace_back("Leaks are looked for only in glibc's heap.");
    } else if (!subject.heap->leaks) {
        caveats.emplace_back(R"(Leaks were not looked for. "fragscope-cli heap --leaks" does that.)");
    } else if (!subject.heap->leaksAreSure() && subject.heap->leaked().count > 0) {
        caveats.push_back(describeLeaks(*subject.heap));
    }
}

/// The checks that can explain a failure.
constexpr std::array limitChecks{checkCommit,   checkThreadLimit,  checkStackLeak, checkStackSize,
                                 checkMapCount, checkAddressLimit, checkDataLimit, checkMemoryLimit};

void addFindings(std::span<Check* const> checks, const Subject& subject, std::vector<Finding>& findings) {
    for (Check* const check : checks) {
        if (auto finding = check(subject)) {
            findings.push_back(std::move(*finding));
        }
    }
}

/// After a failure, its cause comes first, then the failure, and then whatever else concerns addresses.
void rank(std::vector<Finding>& findings, std::optional<FindingId> cause) {
    const bool hasFailure = std::ranges::count(findings, FindingId::FailedRequest, &Finding::id) > 0;
    std::ranges::stable_sort(findings, {}, [&](const Finding& finding) {
        return std::tuple(finding.id != cause, hasFailure && !concernsAddresses(finding.id), finding.id);
    });
}

/// Returns the cause of the first failure that has one.
std::optional<FindingId> addTracedFailures(const TracedMoment& moment, std::vector<Finding>& findings) {
    std::optional<FindingId> first;
    for (const auto& [failure, finding, cause] : moment.failures) {
        findings.push_back(finding);
        // The limit may be far off again by the time of this capture.
        if (cause && std::ranges::count(findings, cause->id, &Finding::id) == 0) {
            findings.push_back(*cause);
        }
        first = !first && cause ? cause->id : first;
    }
    return first;
}

void addFromTrace(const TracedMoment& moment, const Figures& figures, Explanation& explanation) {
    if (!moment.heap) {
        explanation.caveats.emplace_back("The heap was not traced, so what pins it was not judged.");
    } else if (auto pinning = findPinning(*moment.heap, moment.blame, figures.resident)) {
        // It is about the same holes, and names the call site.
        std::erase_if(explanation.findings, [](const Finding& finding) { return finding.id == FindingId::HeapHoles; });
        explanation.findings.push_back(std::move(*pinning));
    }
}

std::string verdictOn(const Explanation& explanation, const Subject& subject, const Summary& summary) {
    const Figures& figures = summary.figures;
    std::string count = explanation.findings.empty() ? "" : formatCount(explanation.findings.size(), "finding") + '.';
    if (!explanation.unseen.empty()) {
        Bytes unseen = 0;
        for (const Unseen& part : explanation.unseen) {
            unseen += part.resident;
        }
        const std::string text = fmt::format("{} of the {} in RAM could not be looked into", formatSize(unseen),
                                             formatSize(figures.resident.value_or(0)));
        return count.empty() ? text + ", so it is not known to be healthy. Nothing is wrong in the rest."
                             : count + ' ' + text + '.';
    }
    if (!count.empty()) {
        return count;
    }
    if (const auto& crash = subject.capture.info().failure) {
        return fmt::format(
            "The source reports a crash ({}) and no failed request, and nothing in it shows that memory ran "
            "out. The crash's stack is the place to look.",
            crash->signal);
    }
    if (subject.capture.info().statedSummary) {
        return "No finding in these totals. " + leadOf(subject.capture, summary, nullptr).whole();
    }
    if (!figures.largestUsable) {
        return "No finding in what the source shows.";
    }
    if (summary.parts && subject.capture.limits().ceiling > 4 * gibibyte) {
        return "No finding. " + leadOf(subject.capture, summary, subject.heap).whole();
    }
    return fmt::format("No finding. The largest usable block is {}, and no known limit is near.",
                       formatSize(*figures.largestUsable));
}

} // namespace

bool isShortOfAddresses(const Capture& capture, const Explanation& explanation) {
    return capture.limits().ceiling <= 4 * gibibyte ||
           std::ranges::any_of(explanation.findings, concernsAddresses, &Finding::id);
}

Explanation explain(const Capture& capture, const Summary& summary, const Background& background) {
    std::vector<Check*> checks(limitChecks.begin(), limitChecks.end());
    checks.insert(checks.end(), {checkArenas, checkHugePages, checkUnsharedAfterFork, checkUnmappedSharedMemory,
                                 checkPageTables, checkLazyFree, checkStatedSpace});
    if (summary.figures.knowsLayout()) {
        checks.insert(checks.end(), {checkGranularity, checkLargeAddressFlag, checkSplitByModule, checkScatteredFree,
                                     checkExhaustion});
    }
    const HeapPtr heap = heapOf(capture, background.trace);
    const auto& failure = capture.info().failure;
    const Subject subject{capture, summary.figures, summary.readings, heap && heap->isRead() ? heap.get() : nullptr,
                          failure && !failure->isCrash() ? &*failure : nullptr};
    if (subject.heap) {
        checks.insert(checks.end(), {checkHeapHoles, checkHeapLeak, checkOutsideJavaHeap});
    }
    Explanation explanation{.unseen = findUnseen(subject, heap.get()), .caveats = caveatsFor(capture, summary.figures)};
    if (subject.heap != nullptr || background.trace == nullptr) {
        addCaveatsOnHeap(subject, heap.get(), explanation.caveats);
    }
    std::vector<Finding>& findings = explanation.findings;
    addFindings(checks, subject, findings);
    std::optional<FindingId> cause = causeAmong(subject, findings);
    if (subject.failure) {
        const auto found = std::ranges::find(findings, cause, &Finding::id);
        findings.push_back(describeFailure(subject, *subject.failure, found == findings.end() ? nullptr : &*found));
    }
    if (background.growth) {
        explanation.findings.push_back(*background.growth);
    }
    if (background.trace) {
        cause = addTracedFailures(*background.trace, findings);
        addFromTrace(*background.trace, summary.figures, explanation);
    }
    rank(findings, cause);
    explanation.verdict = verdictOn(explanation, subject, summary);
    return explanation;
}

std::optional<Finding> findCause(const Capture& capture, const StatedFailure& failure) {
    const Summary summary = summarize(capture);
    const Subject subject{capture, summary.figures, summary.readings, nullptr, &failure};
    std::vector<Finding> findings;
    addFindings(limitChecks, subject, findings);
    const auto found = std::ranges::find(findings, causeAmong(subject, findings), &Finding::id);
    return found == findings.end() ? std::nullopt : std::optional(std::move(*found));
}

bool hasModuleStarting(const Capture& capture, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(capture.modules(), [&](const Module& module) {
        const std::string_view name = fileName(capture.text(module.path), capture.process().os);
        return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
    });
}

void RepeatFilter::dropRepeats(const Capture& capture, std::vector<Finding>& findings) {
    const MemoryFacts& memory = capture.info().memory;
    std::erase_if(findings, [&](const Finding& finding) {
        if (finding.id == FindingId::MemoryLimit && memory.group) {
            return !groups_.insert(capture.process().host + memory.group->path).second;
        }
        if (finding.id != FindingId::UnsharedAfterFork) {
            return false;
        }
        const std::size_t known = workers_.size();
        std::ranges::transform(memory.workers, std::inserter(workers_, workers_.end()), &Worker::pid);
        return workers_.size() == known;
    });
}

} // namespace fragscope
