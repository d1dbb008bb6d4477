#pragma once

namespace fragscope::test {

void registerScanBenchmarks();
void registerFrameBenchmarks();

} // namespace fragscope::test
