#pragma once

#include "engine/base/result.h"
#include "engine/model/heap.h"

#include <functional>

namespace fragscope {

/// One scan of a running process. It has no heap if the process's memory may not be read.
struct HeapPass {
    CapturePtr capture;
    std::optional<Heap> heap;
};

/// The process is not stopped, so one pass is no snapshot. This repeats `pass` until three in a row agree, or time is
/// up, and returns the one that is nearest to the middle of them all. It keeps only the breaks that two passes found.
/// One pass is enough for a heap that stood still and shows nothing wrong. `pass` gets an earlier pass's heap, or null.
Result<CapturePtr> readUntilSettled(const std::function<Result<HeapPass>(const Heap* earlier)>& pass);

} // namespace fragscope
