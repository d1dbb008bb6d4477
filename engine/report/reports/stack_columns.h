#pragma once

#include "engine/analysis/traces/moment.h"
#include "engine/analysis/traces/runtime_frames.h"
#include "engine/base/units.h"
#include "engine/report/table/table_builder.h"

namespace fragscope {

/// "load_level (game.cpp:88) < main (game.cpp:120)". The runtime's frames are left out, unless there is no other.
inline Cell inOneLine(std::vector<Frame> frames) {
    if (!std::ranges::all_of(frames, isRuntime)) {
        std::erase_if(frames, isRuntime);
    }
    std::string text;
    for (const Frame& frame : frames) {
        text += (text.empty() ? "" : " < ") + describe(frame);
    }
    return Cell::ifAny(text);
}

/// Adds the columns "site" (the call site) and "stack" (the complete call stack). They keep the moment alive.
template <typename Item, typename Getter>
void addStackColumns(TableBuilder<Item>& rows, const TracedMomentPtr& moment, const Getter& stackOf,
                     std::string_view whenUnknown = {}) {
    const auto frames = [moment, stackOf](const Item& item) {
        return moment->trace->stacks.framesOf(std::invoke(stackOf, item));
    };
    const auto site = [moment, stackOf, whenUnknown](const Item& item) {
        const Frame* const frame = moment->blame.frameOf(std::invoke(stackOf, item));
        return frame ? Cell(describe(*frame)) : Cell::ifAny(whenUnknown);
    };
    rows.column("site", "Call site", Format::Text, site, "The first frame of the stack that is in the application");
    rows.column("stack", "Stack", Format::Stack, [frames](const Item& item) { return inOneLine(frames(item)); });
    rows.table.frames = rows.byRow(frames);
    rows.table.addressDigits = addressDigits(moment->capture->limits().space());
}

/// Uses a vector that the moment owns as the items of a table, without copying it.
template <typename Item>
TableBuilder<Item>::Items partOf(const TracedMomentPtr& moment, const std::vector<Item>& items) {
    return {moment, &items};
}

} // namespace fragscope
