#pragma once

#include "engine/heap/leak_check.h"
#include "engine/import/import.h"

namespace fragscope {

/// The capture of a dump, with its heap. Class names come from the modules' files, where this machine has the very
/// files that were loaded.
Result<CapturePtr> withHeapOfDump(const Imported& dump, LeakCheck leaks, Progress& progress);

} // namespace fragscope
