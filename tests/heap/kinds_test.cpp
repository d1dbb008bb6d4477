#include "engine/analysis/usage/heap_blocks.h"
#include "tests/heap/shaped_heap.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

class HeapKinds : public testing::TestWithParam<int> {
protected:
    static Heap objects(std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), fmt::format("{}/heap-objects{}", FRAGSCOPE_TARGET_DIR, GetParam()));
        ChildProcess child(arguments);
        child.readLine();
        return heapOf(child.pid(), LeakCheck::Yes);
    }
};

INSTANTIATE_TEST_SUITE_P(Bits, HeapKinds, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(HeapKinds, NamesTheClassesAndTextOfAStrippedProgram) {
    const Heap heap = objects({});
    EXPECT_EQ(kindNamed(heap, "zoo::Cat").all.count, 6000);
    EXPECT_EQ(kindNamed(heap, "zoo::Dog").all.count, 6000);
    EXPECT_NEAR(static_cast<double>(kindNamed(heap, "Text").all.count), 18'000, 100);
    const auto isSharedCat = [](const BlockKind& kind) {
        return kind.className.starts_with("std::_Sp_counted_ptr_inplace<zoo::Cat") && kind.all.count == 6000;
    };
    EXPECT_EQ(std::ranges::count_if(heap.kinds, isSharedCat), 1);
}

TEST_P(HeapKinds, FindsNoLeakAmongStandardContainers) {
    const Heap heap = objects({});
    EXPECT_TRUE(heap.leaksAreSure());
    EXPECT_EQ(heap.leaked(), BlockSums());
}

TEST_P(HeapKinds, NamesWhatWasLostAndWhatOnlyThatPointsTo) {
    const Heap heap = objects({"leak"});
    const BlockSums strays = kindNamed(heap, "zoo::Stray").leaked;
    const BlockSums fleas = kindNamed(heap, "zoo::Bug<6>").leaked;
    // On 32-bit systems, other data can have the value of an address by chance.
    EXPECT_NEAR(static_cast<double>(strays.count), 4975, 25);
    EXPECT_NEAR(static_cast<double>(fleas.count), 4975, 25);
    EXPECT_EQ(heap.leaked().live, strays.live + fleas.live);
}

TEST(HeapPins, AreTheFreeBytesThatShareAPageWithABlock) {
    ShapedHeap child;
    child.ask("scatter 20000 2000 2000 40 0");
    const Heap heap = heapOf(child.pid());
    EXPECT_TRUE(isWithin(0.02, kindNamed(heap, "1.75 KiB to 2 KiB blocks").all.pinned, heap.sums().pinned.value_or(0)));
    ASSERT_EQ(heap.pins.size(), 100);
    EXPECT_TRUE(std::ranges::is_sorted(heap.pins, std::greater(), &PinningBlock::pinned));
    const PinningBlock& first = heap.pins.front();
    EXPECT_EQ(first.pinned, 2 * page - first.range.size());
    EXPECT_EQ(pinnedBy(heap, first.range), first.pinned);
}

} // namespace
} // namespace fragscope::test
