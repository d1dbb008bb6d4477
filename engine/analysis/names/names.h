#pragma once

#include "engine/model/capture.h"

namespace fragscope {

/// Returns the capture with labels on the unnamed memory that can be recognised by its shape and address. Each guess
/// carries its evidence. Existing labels are kept, so a second pass changes nothing.
CapturePtr withNames(CapturePtr capture);

/// The number of threads whose stack was not identified. Nothing if the source does not count threads.
std::optional<std::uint64_t> threadsWithoutStack(const Capture& capture);

} // namespace fragscope
