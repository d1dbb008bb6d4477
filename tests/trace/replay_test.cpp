#include "engine/analysis/traces/replay.h"
#include "tests/support/property.h"

namespace fragscope::test {
namespace {

using Live = std::map<Address, Bytes>;

Live liveIn(const HeapReplay& replay) {
    Live live;
    for (const HeapBlock& block : replay.liveBlocks()) {
        live[block.address] = block.size;
    }
    return live;
}

RC_GTEST_PROP(HeapReplay, AgreesWithAPlainMap, ()) {
    HeapReplay replay;
    Live expected;
    std::uint64_t seed = anyBetween(0, UINT32_MAX);
    for (int i = 0; i < 5000; ++i) {
        seed = seed * 6364136223846793005 + 1;
        const Address address = (1 + (seed >> 33) % 3000) * 64;
        if (expected.erase(address) > 0) {
            replay.apply({.action = Action::Free, .call = Call::Free, .address = address});
        } else {
            replay.apply(
                {.action = Action::Allocate, .address = address, .size = expected[address] = 1 + (seed >> 58)});
        }
    }
    RC_ASSERT(liveIn(replay) == expected);
}

TEST(HeapReplay, TakesBackTheFreeOfTheThreadWhoseReallocFailed) {
    HeapReplay replay;
    replay.apply({.action = Action::Allocate, .address = 64, .size = 10});
    replay.apply({.action = Action::Allocate, .address = 128, .size = 20});
    replay.apply({.action = Action::Free, .call = Call::Realloc, .thread = 1, .address = 64});
    replay.apply({.action = Action::Free, .call = Call::Realloc, .thread = 2, .address = 128});
    replay.apply({.action = Action::KeepAllocated, .call = Call::Realloc, .thread = 1, .address = 64});
    EXPECT_EQ(liveIn(replay), (Live{{64, 10}}));
}

TEST(HeapReplay, EndsABlockWhoseFreeWasLostAtTheNextOne) {
    HeapReplay replay;
    replay.apply({.action = Action::Allocate, .address = 64, .size = 1000});
    replay.apply({.action = Action::Allocate, .address = 128, .size = 20});
    EXPECT_EQ(liveIn(replay), (Live{{64, 64}, {128, 20}}));
}

TEST(HeapReplay, ForgetsOnlyTheHeapThatWasDestroyed) {
    HeapReplay replay;
    replay.apply({.action = Action::Allocate, .address = 64, .size = 1, .heap = 1});
    replay.apply({.action = Action::Allocate, .address = 128, .size = 2, .heap = 2});
    replay.apply({.action = Action::DestroyHeap, .heap = 1});
    replay.apply({.action = Action::Allocate, .address = 192, .size = 3, .heap = 1});
    EXPECT_EQ(liveIn(replay), (Live{{128, 2}, {192, 3}}));
}

} // namespace
} // namespace fragscope::test
