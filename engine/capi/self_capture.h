#pragma once

#include "engine/base/result.h"
#include "engine/model/capture.h"

namespace fragscope::capi {

/// The library's own memory in a capture of its host.
struct OwnMemory {
    RangeSet heap;
    /// An address in the library's module, and one on its stack.
    Address code = 0;
    Address stack = 0;
    /// An address on the stack of the thread that called the library.
    Address callerStack = 0;
};

/// Returns the capture as if the library's heap and stack were free space and its module had no resident pages.
Result<CapturePtr> without(const OwnMemory& own, const Capture& capture);

} // namespace fragscope::capi
