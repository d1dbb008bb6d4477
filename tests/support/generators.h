#pragma once

#include "tests/support/captures.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace fragscope::test {

// Each draws from the property that is running, and so shrinks with it.

/// From `least` to `most`, both included.
std::uint64_t anyBetween(std::uint64_t least, std::uint64_t most);

/// Regions of every sort, from a page to terabytes, in a 32-bit or 64-bit space.
CapturePtr anyCapture();

/// A few pages close together, so that two of them overlap in every way.
CapturePtr anySmallCapture();

} // namespace fragscope::test
