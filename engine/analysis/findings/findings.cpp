#include "engine/analysis/findings/findings.h"

#include "engine/analysis/findings/checks.h"
#include "engine/analysis/names/names.h"
#include "engine/base/units.h"

#include <fmt/core.h>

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

} // namespace

Explanation explain(const Capture& capture, const Summary& summary) {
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
    std::ranges::sort(explanation.findings, {}, &Finding::id);
    return explanation;
}

Explanation including(Explanation explanation, std::optional<Finding> finding) {
    if (auto& findings = explanation.findings; finding) {
        const auto place = std::ranges::upper_bound(findings, finding->id, {}, &Finding::id);
        findings.insert(place, std::move(*finding));
    }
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
