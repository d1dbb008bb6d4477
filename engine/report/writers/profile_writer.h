#pragma once

#include "engine/analysis/traces/moment.h"

#include <ostream>

namespace fragscope {

// Both write what each call stack holds: live blocks if the heap was traced, and otherwise mappings.

/// A line for each stack, as flame graph tools read it: "main;load_level;read_file 4096".
void writeFoldedStacks(std::ostream& out, const TracedMoment& moment);

/// pprof's profile.proto, compressed with gzip.
void writePprof(std::ostream& out, const TracedMoment& moment);

} // namespace fragscope
