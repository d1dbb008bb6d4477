#pragma once

#include "engine/base/durations.h"
#include "engine/model/capture_builder.h"
#include "engine/model/sample.h"

#include <fmt/format.h>

namespace fragscope {

// What the scanners of all systems share.

inline Sample machineSample(std::string host, std::optional<Bytes> total, std::optional<Bytes> available) {
    Sample sample{timeNow(), std::move(host), {{total, available}}};
    if (total && available && *available <= *total && *total > 0) {
        sample.machine[MachineGauge::Load] = ((*total - *available) * 100 + *total / 2) / *total;
    }
    return sample;
}

inline Result<CapturePtr> withPages(CapturePtr capture, PageSet pages) {
    CaptureBuilder builder(std::move(capture));
    builder.setPages(std::move(pages));
    return std::move(builder).finish();
}

inline tl::unexpected<Error> failAsExited(Pid pid) {
    return fail(Cause::TargetGone, fmt::format("Process {} has exited.", pid));
}

} // namespace fragscope
