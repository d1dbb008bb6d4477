#pragma once

#include "engine/heap/allocator_reading.h"

namespace fragscope::python {

/// Reads the pools in which CPython keeps its objects of up to 512 bytes. `module` holds the interpreter.
AllocatorReading read(const HeapTarget& target, const Module& module);

} // namespace fragscope::python
