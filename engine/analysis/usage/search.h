#pragma once

#include "engine/model/capture.h"

namespace fragscope {

/// The allocations whose path or label contains `text`, ignoring case. Exact names come first, and ties go by address.
/// Hexadecimal text finds the region at that address, unless it lacks "0x" and some name contains it ("cafe").
std::vector<Range> search(const Capture& capture, std::string_view text);

} // namespace fragscope
