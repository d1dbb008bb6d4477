#pragma once

namespace fragscope::test {

void registerRecordBenchmarks();
void registerScanBenchmarks();
void registerFrameBenchmarks();
void registerTraceBenchmarks();

} // namespace fragscope::test
