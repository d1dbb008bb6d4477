#include "engine/analysis/space/fit.h"
#include "tests/support/captures.h"
#include "tests/support/target.h"

#include <gtest/gtest.h>

#include <random>

namespace fragscope::test {
namespace {

constexpr Bytes granularity = 64 * kibibyte;
constexpr Bytes slotSize = mebibyte;
constexpr Bytes slotCount = 64;

// Wine misreports space that it does not manage, so the target first takes all that it can get. It then frees some
// of a row of its own blocks. That is the only free space, and the tests ask only about that row.
class WindowsFit : public testing::TestWithParam<int> {
protected:
    WindowsFit() {
        std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): runs must repeat.
        const Address start = target.ask("map {} ---", (slotCount + 2) * slotSize).at(0);
        target.ask("unmap {} 0", start);
        row = {start, start + (slotCount + 2) * slotSize};
        // Sizes that are no multiple of the granularity leave tails that no request gets.
        for (Address at = start; at < row.end; at += slotSize) {
            blocks.push_back({at, at + slotSize - random() % (granularity / page) * page});
            EXPECT_EQ(target.ask("reserve-at {} {}", at, blocks.back().size()).at(0), at);
        }
        target.ask("reserve-all");
        for (std::size_t i = 1; i <= slotCount; ++i) {
            if (random() % 3 != 0) {
                target.ask("unmap {} 0", blocks[i].start);
            }
        }
    }

    Fit fit(Bytes size) const { return valueOf(fitRequest(*target.scan(Detail::Layout), {size, {1, row}, true})); }
    bool granted(Bytes size) { return target.ask("try {}", size).at(0) == 1; }

    Target target{GetParam()};
    Range row;
    std::vector<Range> blocks;
};

// Wine keeps a byte for each reserved page, so taking all of a 64-bit space would cost it 32 GiB.
INSTANTIATE_TEST_SUITE_P(Bits, WindowsFit, testing::Values(32), testing::PrintToStringParamName());

TEST_P(WindowsFit, IsExactAndFreeingWhatIsInTheWayOpensThePredictedBlock) {
    const Bytes largest = fit(page).largest;
    ASSERT_GE(largest, 2 * slotSize);
    EXPECT_TRUE(granted(largest));
    EXPECT_FALSE(granted(largest + page));

    const Fit blocked = fit(2 * largest);
    ASSERT_FALSE(blocked.inTheWay.empty());
    for (const Blocker& blocker : blocked.inTheWay) {
        EXPECT_FALSE(granted(2 * largest));
        target.ask("unmap {} 0", blocker.unit.range.start);
    }
    EXPECT_TRUE(granted(blocked.opened.size()));
    EXPECT_FALSE(granted(blocked.opened.size() + page));
}

} // namespace
} // namespace fragscope::test
