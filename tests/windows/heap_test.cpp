#include "engine/model/heap.h"
#include "tests/support/target.h"

#include <gtest/gtest.h>

namespace fragscope::test {
namespace {

constexpr int createSegmentHeap = 0x100;

HeapSums sumsOfHeapAt(const Target& target, Address start) {
    const HeapPtr heap = target.scan(Detail::Heap)->heap();
    const auto arena = std::ranges::find(heap->arenas, start, &Arena::start);
    return arena == heap->arenas.end() ? HeapSums() : arena->sums;
}

void expectWithinTwoPercent(Bytes value, Bytes expected) {
    EXPECT_NEAR(static_cast<double>(value), static_cast<double>(expected), 0.02 * static_cast<double>(expected));
}

using WindowsHeap = testing::TestWithParam<int>;
INSTANTIATE_TEST_SUITE_P(Bits, WindowsHeap, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(WindowsHeap, AgreesWithHeapWalkOrUnderWineIsLeftAlone) {
    Target target(GetParam());
    if (isWine()) {
        target.ask("heaps");
        EXPECT_TRUE(target.scan(Detail::Heap)->heap()->allocators.empty());
        return;
    }
    const std::vector<Address> walked = target.ask("shape-heap 0");
    ASSERT_GT(walked.at(1), 0);
    const HeapSums sums = sumsOfHeapAt(target, walked.at(0));
    expectWithinTwoPercent(sums.blockCount, walked.at(1));
    expectWithinTwoPercent(sums.live, walked.at(2));
    expectWithinTwoPercent(sums.held, walked.at(3));
}

TEST_P(WindowsHeap, ASegmentHeapHoldsWhatHeapSummarySays) {
    if (isWine()) {
        GTEST_SKIP() << "Wine has no segment heap";
    }
    Target target(GetParam());
    const std::vector<Address> summary = target.ask("shape-heap {}", createSegmentHeap);
    expectWithinTwoPercent(sumsOfHeapAt(target, summary.at(0)).held, summary.at(3));
}

} // namespace
} // namespace fragscope::test
