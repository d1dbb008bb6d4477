#pragma once

#include "engine/model/capture_builder.h"

#include <fmt/core.h>

#include <chrono>

namespace fragscope {

// What the scanners of all systems share.

inline Timestamp timeNow() {
    using namespace std::chrono;
    return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

inline Result<CapturePtr> withPages(const Capture& capture, PageSet pages) {
    CaptureBuilder builder(capture);
    builder.setPages(std::move(pages));
    return std::move(builder).finish();
}

inline tl::unexpected<Error> failAsExited(Pid pid) {
    return fail(Cause::TargetGone, fmt::format("Process {} has exited.", pid));
}

} // namespace fragscope
