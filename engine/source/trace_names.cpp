#include "engine/source/trace_names.h"

namespace fragscope {
namespace {

// A module with no known id is left alone, since the file at its path may be another build, or another machine's.
void addNames(Trace& trace, const Capture& capture, Symbols& symbols) {
    std::map<std::string, std::string>& buildIds = trace.info.buildIds;
    for (const Module& module : capture.modules()) {
        buildIds.try_emplace(capture.text(module.path), capture.text(module.buildId));
    }
    for (std::vector<Frame>& frames : trace.stacks.sites) {
        const auto id =
            frames.empty() || frames.front().line > 0 ? buildIds.end() : buildIds.find(frames.back().module);
        if (id == buildIds.end() || id->second.empty()) {
            continue;
        }
        const Frame place{.module = frames.back().module, .offset = frames.back().offset};
        if (auto found = symbols.framesAt(place, id->second, Symbols::Lines::Wanted); found.back() != place) {
            frames = std::move(found);
        }
    }
}

} // namespace

Result<TraceEditor> editorFor(const TraceNaming& naming) {
    if (naming.symbols.empty() && naming.wrappers.empty()) {
        return {};
    }
    return Symbols::create(naming.symbols).map([&](std::shared_ptr<Symbols> symbols) -> TraceEditor {
        return [symbols = std::move(symbols), naming](const TracePtr& original, const Capture& capture) {
            Trace trace = *original;
            std::ranges::copy(naming.wrappers, std::back_inserter(trace.info.options.wrappers));
            if (!naming.symbols.empty()) {
                addNames(trace, capture, *symbols);
            }
            return std::make_shared<const Trace>(std::move(trace));
        };
    });
}

} // namespace fragscope
