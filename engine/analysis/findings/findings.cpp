#include "engine/analysis/findings/findings.h"

#include "engine/analysis/findings/checks.h"
#include "engine/analysis/names/names.h"
#include "engine/analysis/traces/moment.h"
#include "engine/analysis/usage/heap_wording.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

constexpr Bytes leastWorthACaveat = 32 * mebibyte;

std::vector<std::string> caveatsFor(const Capture& capture, const Figures& figures) {
    std::vector<std::string> caveats;
    if (!figures.free) {
        caveats.emplace_back("The source does not say which addresses are free, so fragmentation was not judged.");
    }
    if (!capture.traits().hasProcessLimits) {
        return caveats;
    }
    if (!capture.limits().addressSpace) {
        caveats.emplace_back("The source does not give the address-space limit (ulimit -v), so none is assumed.");
    }
    if (!threadsWithoutStack(capture)) {
        caveats.emplace_back("The source does not list the threads, so leaked stacks look like live ones.");
    }
    if (!capture.hasCounters()) {
        caveats.emplace_back("The capture has no counters, so what huge pages cost was not judged.");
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
    if (!subject.heap->leaks) {
        caveats.emplace_back(R"(Leaks were not looked for. "fragscope-cli heap --leaks" does that.)");
    } else if (!subject.heap->leaksAreSure() && subject.heap->leaked().count > 0) {
        caveats.push_back(describeLeaks(*subject.heap));
    }
    Bytes anonymous = 0;
    for (std::size_t i = 0; const Region& region : subject.capture.regions()) {
        const Bytes resident = subject.capture.counter(i++, Counter::Resident).value_or(0);
        anonymous += region.kind == Kind::Private && region.role != Role::Stack ? resident : 0;
    }
    if (const Bytes unseen = Range{subject.heap->sums().resident.value_or(0), anonymous}.size();
        unseen >= leastWorthACaveat && unseen >= anonymous / 4) {
        caveats.push_back(
            fmt::format("{} of private memory in RAM is not malloc's, and was not looked into.", formatSize(unseen)));
    }
}

void addFromTrace(const TracedMoment& moment, const Figures& figures, Explanation& explanation) {
    std::ranges::transform(moment.failures, std::back_inserter(explanation.findings), &ExplainedFailure::finding);
    if (!moment.heap) {
        explanation.caveats.emplace_back("The heap was not traced, so what pins it was not judged.");
    } else if (auto pinning = findPinning(*moment.heap, moment.blame, figures.resident)) {
        // It is about the same holes, and names the call site.
        std::erase_if(explanation.findings, [](const Finding& finding) { return finding.id == FindingId::HeapHoles; });
        explanation.findings.push_back(std::move(*pinning));
    }
}

} // namespace

Explanation explain(const Capture& capture, const Summary& summary, const Background& background) {
    std::vector<Check*> checks{checkFailedRequest, checkStackLeak, checkArenas,   checkMapCount,
                               checkAddressLimit,  checkDataLimit, checkHugePages};
    if (summary.figures.free) {
        checks.insert(checks.end(), {checkGranularity, checkLargeAddressFlag, checkSplitByModule, checkScatteredFree,
                                     checkExhaustion});
    }
    const HeapPtr heap = heapOf(capture, background.trace);
    const Subject subject{capture, summary.figures, heap && heap->isRead() ? heap.get() : nullptr};
    if (subject.heap) {
        checks.insert(checks.end(), {checkHeapHoles, checkHeapLeak});
    }
    Explanation explanation{.caveats = caveatsFor(capture, summary.figures)};
    if (subject.heap != nullptr || background.trace == nullptr) {
        addCaveatsOnHeap(subject, heap.get(), explanation.caveats);
    }
    for (Check* const check : checks) {
        if (auto finding = check(subject)) {
            explanation.findings.push_back(std::move(*finding));
        }
    }
    if (background.growth) {
        explanation.findings.push_back(*background.growth);
    }
    if (background.trace) {
        addFromTrace(*background.trace, summary.figures, explanation);
    }
    std::ranges::stable_sort(explanation.findings, {}, &Finding::id);
    return explanation;
}

std::string describe(const Explanation& explanation, const Figures& figures) {
    if (!explanation.findings.empty()) {
        return formatCount(explanation.findings.size(), "finding") + '.';
    }
    if (!figures.largestUsable) {
        return "No finding in what the source shows.";
    }
    return fmt::format("No finding. The largest usable block is {}, and no known limit is near.",
                       formatSize(*figures.largestUsable));
}

} // namespace fragscope
