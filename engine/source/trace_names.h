#pragma once

#include "engine/store/reader/trace_player.h"
#include "engine/symbols/symbols.h"

namespace fragscope {

/// What the reader of a trace can add to it.
struct TraceNaming {
    /// For the frames that got no source line when the trace was made.
    SymbolSources symbols;
    /// As TraceOptions::wrappers.
    std::vector<std::string> wrappers;
};

/// Unset if there is nothing to add. The file is not changed.
Result<TraceEditor> editorFor(const TraceNaming& naming);

} // namespace fragscope
