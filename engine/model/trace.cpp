#include "engine/model/trace.h"

#include "engine/base/units.h"
#include "engine/model/naming.h"

#include <fmt/format.h>

namespace fragscope {

std::string describe(const Frame& frame) {
    const std::string_view module = fileName(frame.module);
    const std::string place =
        frame.file.empty() ? std::string(module) : fmt::format("{}:{}", fileName(frame.file), frame.line);
    if (frame.function.empty()) {
        return frame.file.empty() ? fmt::format("{}{}{:#x}", module, module.empty() ? "" : "+", frame.offset) : place;
    }
    return place.empty() ? frame.function : fmt::format("{} ({})", frame.function, place);
}

std::span<const SiteId> Stacks::sitesOf(StackId stack) const {
    if (stack == 0 || stack >= ends.size()) {
        return {};
    }
    return std::span(chain).subspan(ends[stack - 1], ends[stack] - ends[stack - 1]);
}

std::vector<Frame> Stacks::framesOf(StackId stack) const {
    std::vector<Frame> frames;
    for (const SiteId site : sitesOf(stack)) {
        std::ranges::copy(sites[site], std::back_inserter(frames));
    }
    return frames;
}

std::vector<std::string> warningsOf(const TraceInfo& info) {
    std::vector<std::string> warnings = info.notes;
    if (info.lost > 0) {
        warnings.push_back(
            fmt::format("The trace lost {}, because fragscope was not reading or the program left calls unfinished. "
                        "Some blocks may lack their call site, and some that were freed may look live.",
                        formatCount(info.lost, "event")));
    }
    return warnings;
}

} // namespace fragscope
