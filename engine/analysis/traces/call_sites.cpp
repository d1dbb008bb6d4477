#include "engine/analysis/traces/call_sites.h"

#include "engine/analysis/traces/runtime_frames.h"
#include "engine/analysis/traces/wrappers.h"

#include <map>
#include <set>

namespace fragscope {

Blame::Blame(TracePtr trace, const Capture& capture) : trace_(std::move(trace)) {
    std::set<std::string> systemModules;
    for (const Module& module : capture.modules()) {
        if (module.isSystem) {
            systemModules.insert(moduleName(capture.text(module.path)));
        }
    }
    systemModules.erase(moduleName(trace_->info.program));
    // In a module that has line numbers, code with no symbol was linked in from a library, as operator new may be.
    std::set<std::string_view> modulesWithLines;
    for (const std::vector<Frame>& frames : trace_->stacks.sites) {
        if (!frames.empty() && frames.front().line > 0) {
            modulesWithLines.insert(frames.front().module);
        }
    }
    for (const std::vector<Frame>& frames : trace_->stacks.sites) {
        Best& best = bySite_.emplace_back();
        for (const Frame& frame : frames) {
            const std::string module = moduleName(frame.module);
            const bool isLinkedIn =
                frame.function.empty() && frame.line == 0 && modulesWithLines.contains(frame.module);
            const Standing ofModule = module.empty() || isLinkedIn || systemModules.contains(module)
                                          ? Standing::Library
                                          : Standing::Application;
            const bool wraps = isWrapper(frame.function, trace_->info.options.wrappers);
            const Standing standing = wraps || isRuntime(frame) ? Standing::Runtime : ofModule;
            best = !best.frame || standing < best.standing ? Best{standing, &frame} : best;
        }
    }
}

const Frame* Blame::frameOf(StackId stack) const {
    Best best;
    for (const SiteId site : trace_->stacks.sitesOf(stack)) {
        best = !best.frame || bySite_[site].standing < best.standing ? bySite_[site] : best;
    }
    return best.frame;
}

std::string Blame::nameOf(StackId stack) const {
    const Frame* const frame = frameOf(stack);
    return frame ? describe(*frame) : "an unknown caller";
}

std::vector<CallSite> CallSiteTally::ranked(const Blame& blame) const {
    // Stacks are grouped by source line, since a line that was inlined or unrolled has many addresses.
    using Line = std::tuple<std::string_view, std::string_view, std::string_view, Address>;
    struct Sum {
        CallSite site;
        Bytes heaviest = 0;
    };
    std::map<Line, Sum> sums;
    for (const auto& [stack, ranges] : byStack_) {
        const Frame* const frame = blame.frameOf(stack);
        auto& [site, heaviest] = sums[frame ? Line(frame->module, frame->function, frame->file,
                                                   frame->line > 0 ? frame->line : frame->offset)
                                            : Line()];
        Bytes size = 0;
        for (const Range range : ranges) {
            size += range.size();
            site.ranges.push_back(range);
        }
        site.size += size;
        if (std::pair(size, stack) >= std::pair(heaviest, site.stack)) {
            heaviest = size;
            site.stack = stack;
            site.frame = frame;
        }
    }
    std::vector<CallSite> sites;
    sites.reserve(sums.size());
    for (auto& [line, sum] : sums) {
        sites.push_back(std::move(sum.site));
    }
    std::ranges::stable_sort(sites, std::greater(),
                             [](const CallSite& site) { return std::pair(site.frame != nullptr, site.size); });
    return sites;
}

} // namespace fragscope
