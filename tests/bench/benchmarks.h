#pragma once

namespace fragscope::test {

void registerRecordBenchmarks();
void registerScanBenchmarks();
void registerFrameBenchmarks();

} // namespace fragscope::test
