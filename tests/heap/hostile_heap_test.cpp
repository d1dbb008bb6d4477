#include "tests/heap/heap_image.h"
#include "tests/support/property.h"
#include "tests/support/target.h"

#include <limits>

namespace fragscope::test {
namespace {

RC_GTEST_PROP(ADamagedHeap, IsReadWithPartsThatAddUp, ()) {
    static const std::vector<HeapImage> originals = [] {
        std::vector<HeapImage> images;
        std::ranges::transform(targetWidths(), std::back_inserter(images), HeapImage::ofVariedHeap);
        return images;
    }();
    constexpr std::uint64_t any = std::numeric_limits<std::int64_t>::max();
    HeapImage image = originals[anyBetween(0, originals.size() - 1)];
    for (std::uint64_t count = anyBetween(1, 60); count > 0; --count) {
        image.damage(anyBetween(0, any), anyBetween(0, 7), anyBetween(0, any));
    }
    const Heap heap = image.read(anyBetween(0, 1) == 1);
    RC_ASSERT(heap.sums().live + heap.sums().unread <= heap.sums().held);
}

RC_GTEST_PROP(ADamagedHeap, OfAnotherAllocatorIsReadWithPartsThatAddUp, ()) {
    static const std::vector<HeapImage> originals = HeapImage::ofOtherAllocators();
    constexpr std::uint64_t any = std::numeric_limits<std::int64_t>::max();
    HeapImage image = originals[anyBetween(0, originals.size() - 1)];
    for (std::uint64_t count = anyBetween(1, 30); count > 0; --count) {
        image.damage(anyBetween(0, any), anyBetween(0, 7), anyBetween(0, any));
    }
    const HeapSums sums = image.read(anyBetween(0, 1) == 1).sums();
    RC_ASSERT(sums.live + sums.unread <= sums.held);
}

RC_GTEST_PROP(ABlockTable, GivesBackEveryBlockByAddressAndByIndex, ()) {
    BlockTable table;
    std::vector<Block> blocks;
    for (std::uint64_t count = anyBetween(1, 400); count > 0; --count) {
        const Bytes size = anyBetween(0, 3) == 0 ? anyBetween(1, Bytes{1} << 40) : anyBetween(1, 64);
        blocks.push_back({{table.end(), table.end() + size},
                          static_cast<KindId>(anyBetween(0, 3)),
                          static_cast<BlockState>(anyBetween(0, indexOf(BlockState::Outside)))});
        table.append(size, blocks.back().state, blocks.back().kind);
    }
    BlockTable::Cursor cursor = table.begin();
    for (std::size_t i = 0; i < blocks.size(); i += anyBetween(1, 150)) {
        const Address inside = anyBetween(blocks[i].range.start, blocks[i].range.end - 1);
        cursor.seek(inside);
        RC_ASSERT(*cursor == blocks[i] && *table.at(inside) == blocks[i] && *table.atIndex(i) == blocks[i]);
        RC_ASSERT(table.holeAt(inside).contains(inside) == (blocks[i].state == BlockState::Free));
    }
    RC_ASSERT(table.at(table.end()).atEnd());
}

} // namespace
} // namespace fragscope::test
