#pragma once

#include "engine/model/capture.h"

namespace fragscope {

/// The capture with labels on the memory that the system leaves nameless, where its shape and place tell what it is.
/// Each guess carries its evidence. What has a label keeps it, so a second pass changes nothing.
CapturePtr withNames(CapturePtr capture);

/// How many of the threads have no stack that is known to be theirs. Nothing if the source does not count threads.
std::optional<std::uint64_t> threadsWithoutStack(const Capture& capture);

} // namespace fragscope
