#pragma once

#include "tests/support/captures.h"
#include "tests/support/property.h"

namespace fragscope::test {

/// Regions of every sort, from a page to terabytes, in a 32-bit or 64-bit space.
CapturePtr anyCapture();

/// A few pages close together, so that two such captures overlap in every way.
CapturePtr anySmallCapture();

} // namespace fragscope::test
