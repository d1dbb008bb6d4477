#include "engine/analysis/findings/findings.h"

#include "engine/analysis/findings/checks.h"
#include "engine/analysis/names/names.h"
#include "engine/analysis/traces/moment.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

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
    if (capture.detail() == Detail::Layout) {
        caveats.emplace_back("The capture has no counters, so what arenas and huge pages cost was not judged.");
    }
    return caveats;
}

void addFromTrace(const TracedMoment& moment, Explanation& explanation) {
    std::ranges::transform(moment.failures, std::back_inserter(explanation.findings), &ExplainedFailure::finding);
    if (!moment.heap) {
        explanation.caveats.emplace_back("The heap was not traced, so what pins it was not judged.");
    } else if (auto pinning = findPinning(*moment.heap, moment.blame)) {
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
    Explanation explanation{.caveats = caveatsFor(capture, summary.figures)};
    for (Check* const check : checks) {
        if (auto finding = check({capture, summary.figures})) {
            explanation.findings.push_back(std::move(*finding));
        }
    }
    if (background.growth) {
        explanation.findings.push_back(*background.growth);
    }
    if (background.trace) {
        addFromTrace(*background.trace, explanation);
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
