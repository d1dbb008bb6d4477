#pragma once

#include "engine/base/result.h"
#include "engine/model/capture.h"

namespace fragscope::capi {

/// What is the library's own in a capture of its host.
struct OwnMemory {
    RangeSet heap;
    /// An address in the library's module, and one on its stack.
    Address code = 0;
    Address stack = 0;
    /// An address on the stack from which it was called.
    Address callerStack = 0;
};

/// The capture as if the library's heap and stack were free space and its module had nothing in memory.
Result<CapturePtr> without(const OwnMemory& own, const Capture& capture);

} // namespace fragscope::capi
