#pragma once

#include "engine/base/result.h"
#include "engine/model/frame.h"

#include <vector>

namespace fragscope {

struct SourceLine {
    std::size_t number = 0;
    std::string text;
};

/// A frame's line with up to `context` lines on each side, from the file that has the frame's path on this machine.
Result<std::vector<SourceLine>> sourceAround(const Frame& frame, std::size_t context);

} // namespace fragscope
