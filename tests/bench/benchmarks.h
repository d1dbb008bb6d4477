#pragma once

#include "tests/support/target.h"

namespace fragscope::test {

/// 60,000 mappings, 2 GiB resident and a sparse terabyte.
Pid largeTarget();

void registerFrameBenchmarks();
void registerHeapBenchmarks();
void registerRecordBenchmarks();
void registerScanBenchmarks();
void registerSizeBenchmarks();
void registerTraceBenchmarks();
void registerWindowBenchmarks();

} // namespace fragscope::test
