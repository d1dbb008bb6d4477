#pragma once

#include "engine/model/capture.h"
#include "engine/model/result.h"

#include <fmt/core.h>

#include <chrono>

namespace fragscope {

// What the scanners of all systems share.

inline Timestamp timeNow() {
    using namespace std::chrono;
    return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

inline tl::unexpected<Error> failAsExited(Pid pid) {
    return fail(Cause::TargetGone, fmt::format("Process {} has exited.", pid));
}

} // namespace fragscope
