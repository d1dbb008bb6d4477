#include "tests/heap/made_windows_heaps.h"
#include "tests/heap/runtime_checks.h"

#include <filesystem>

namespace fragscope::test {
namespace {

using Made = MadeWindowsHeaps;

TEST(NtHeap, InARealDumpHasTheFiguresOfItsOwnCounters) {
    const char* const corpus = std::getenv("FRAGSCOPE_CORPUS");
    const std::string dump = std::string(corpus ? corpus : FRAGSCOPE_TEST_SOURCE_DIR "/../../shared/corpus") +
                             "/minidump-heaps/wow64-nt-heaps.dmp.xz";
    if (!std::filesystem::exists(dump)) {
        GTEST_SKIP() << "the corpus is not here";
    }
    const Json heap = json({"heap", dump});
    std::vector<std::string> arenas;
    for (const Json& arena : heap.at("arenas")) {
        arenas.push_back(
            Json::array({arena.at("start"), arena.at("held_bytes"), arena.at("live_bytes"), arena.at("free_bytes")})
                .dump());
    }
    EXPECT_THAT(arenas, testing::ElementsAre(R"(["0x720000",69632,64456,5176])", R"(["0xa60000",28672,19184,9488])",
                                             R"(["0x2c0000",4096,1888,2208])"));
    EXPECT_EQ(heap.at("allocators").at(0).at("depth"), "blocks");
}

void expectAsMade(const Heap& heap) {
    ASSERT_EQ(heap.allocators.size(), 2);
    EXPECT_EQ(heap.allocators[0].depth, HeapDepth::Blocks);
    EXPECT_TRUE(heap.breaks.empty());
    const HeapSums sums = heap.sumsOf(0);
    EXPECT_EQ(sums.held, Made::held);
    EXPECT_EQ(sums.free(), Made::plainFree + (Made::smallCount - Made::smallInUse) * Made::smallSize);
    EXPECT_EQ(kindNamed(heap, "48 B blocks").all.count, Made::smallInUse);
    EXPECT_EQ(kindNamed(heap, "Text").all.count, 1);
    EXPECT_EQ(heap.sumsOf(1).held, Made::heldBySegmentHeap);
    EXPECT_FALSE(heap.sumsOf(1).knowsUse());
}

TEST(NtHeap, HasItsSegmentsLargeBlocksAndLowFragmentationBlocks) {
    for (const Bytes word : {4, 8}) {
        for (const bool isWindows7 : {false, true}) {
            SCOPED_TRACE(testing::Message() << word << isWindows7);
            expectAsMade(Made::image(word, isWindows7).read(true));
        }
    }
}

TEST(NtHeap, ThatDisagreesWithItsOwnCountGivesOnlyTotals) {
    const Heap heap = Made::image(8, false, 4 * kibibyte).read(true);
    EXPECT_EQ(heap.allocators.at(0).depth, HeapDepth::Totals);
    EXPECT_THAT(heap.allocators.at(0).reason, testing::HasSubstr("disagree"));
    EXPECT_EQ(heap.sumsOf(0).held, Made::held);
    EXPECT_EQ(heap.sumsOf(0).free(), Made::plainFree + 4 * kibibyte);
}

TEST(NtHeap, CountsWhatIsPagedOutAsUnread) {
    HeapImage image = Made::image(8);
    image.swapOut({Made::ntHeap + 2 * heapPageSize, Made::ntHeap + 3 * heapPageSize});
    const Heap heap = image.read(true);
    EXPECT_EQ(heap.sumsOf(0).held, Made::held);
    EXPECT_GE(heap.sumsOf(0).unread, Made::plainFree);
    EXPECT_TRUE(heap.breaks.empty());
}

} // namespace
} // namespace fragscope::test
