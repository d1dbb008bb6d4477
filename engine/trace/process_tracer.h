#pragma once

#include "engine/trace/frame_namer.h"
#include "engine/trace/hooked_process.h"
#include "engine/trace/trace_file.h"
#include "engine/trace/tracer.h"

namespace fragscope {

/// What the processes of a trace share.
struct TraceContext {
    const TracePlan& plan;
    TraceFile& file;
    FrameNamer& namer;
    /// Cancelled when the processes that still run are to be let go.
    const Progress& leave;
    std::function<void(const std::string&)> onNote;
};

/// Writes one process's trace until it ends or is let go. `member` is as for TraceWriter, and `before` as for
/// TraceBuilder.
TraceInfo traceProcess(const TraceContext& context, HookedProcess& process, std::size_t member, CapturePtr before);

} // namespace fragscope
