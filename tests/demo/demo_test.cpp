#include "engine/analysis/diff/diff.h"
#include "engine/analysis/usage/summary.h"
#include "tests/support/demo.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

constexpr auto wineReason = "Wine reports much of a 32-bit process's free space as reserved";

bool freeSpaceIsMisreported(const Capture& capture) {
    return capture.process().os == Os::Windows && capture.process().bits == 32;
}

class Demo : public testing::TestWithParam<int> {
protected:
    /// A capture before the first step, and one after each.
    static std::vector<CapturePtr> stepThrough(std::vector<std::string> arguments) {
        DemoProcess demo(GetParam() == 32 ? "32" : "", std::move(arguments));
        std::vector<CapturePtr> captures{scanned(demo.pid())};
        while (demo.step()) {
            captures.push_back(scanned(demo.pid()));
        }
        EXPECT_EQ(demo.finish().status, 0);
        EXPECT_EQ(captures.back()->process().bits, GetParam());
        return captures;
    }
};

INSTANTIATE_TEST_SUITE_P(Bits, Demo, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(Demo, ScatteredFreeReturnsHalfTheBlocksInPieces) {
    const auto captures = stepThrough({"scattered-free", "40"});
    if (freeSpaceIsMisreported(*captures.back())) {
        GTEST_SKIP() << wineReason;
    }
    const Diff diff = diffCaptures(captures.at(1), captures.at(2));
    EXPECT_EQ(diff.removed, 640 * mebibyte);
    EXPECT_EQ(diff.changes.size(), 20);
}

TEST_P(Demo, SplitByModuleLeavesALibraryAmidFreeSpace) {
    const auto captures = stepThrough({"split-by-module", "600"});
    const Capture& last = *captures.back();
    const Diff diff = diffCaptures(captures.front(), captures.back());
    ASSERT_EQ(diff.modules.size(), 1);
    EXPECT_THAT(diff.modules[0].path, testing::HasSubstr("fragscope-demo-plugin"));
    if (freeSpaceIsMisreported(last)) {
        GTEST_SKIP() << wineReason;
    }
    for (const Address beside : {diff.modules[0].after.start - 1, diff.modules[0].after.end}) {
        const Region& region = last.regions()[last.regionAt(beside)];
        EXPECT_TRUE(region.isFree() && region.range.size() > 200 * mebibyte);
    }
}

TEST_P(Demo, EatTakesOneMebibyteAStep) {
    const auto captures = stepThrough({"eat", "3"});
    ASSERT_EQ(captures.size(), 4);
    EXPECT_EQ(diffCaptures(captures[2], captures[3]).added, mebibyte);
}

TEST_P(Demo, MappingsMakesThatMany) {
    const auto captures = stepThrough({"mappings", "--count", "500"});
    const std::size_t made =
        summarize(*captures.back()).figures.regionCount - summarize(*captures.front()).figures.regionCount;
    EXPECT_NEAR(static_cast<double>(made), 500, 3);
}

TEST_P(Demo, TheTourChangesSomethingAtEveryStep) {
    const auto captures = stepThrough({"tour"});
    ASSERT_EQ(captures.size(), 6);
    for (std::size_t i = 1; i < captures.size(); ++i) {
        EXPECT_FALSE(diffCaptures(captures[i - 1], captures[i]).changes.empty()) << "step " << i;
    }
}

TEST(DemoUsage, StepsByTheClockAndNamesTheShapes) {
    const Outcome clocked = runProgram({productPath("fragscope-demo"), "eat", "2", "--every", "1ms", "--exit"});
    EXPECT_THAT(clocked.out, testing::HasSubstr("2/2 Ate 1 MiB, 2 MiB in all."));
    const Outcome unknown = runProgram({productPath("fragscope-demo"), "square"});
    EXPECT_EQ(unknown.status, 2);
    EXPECT_THAT(unknown.err, testing::HasSubstr("scattered-free"));
}

} // namespace
} // namespace fragscope::test
