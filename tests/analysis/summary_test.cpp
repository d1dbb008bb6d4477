#include "engine/analysis/space/free_space.h"
#include "engine/analysis/usage/summary.h"
#include "engine/model/capture_builder.h"
#include "tests/support/generators.h"

namespace fragscope::test {
namespace {

RC_GTEST_PROP(Summary, ThePartsSumToTheWhole, ()) {
    const CapturePtr capture = anyCapture();
    const Summary summary = summarize(*capture);
    Bytes byType = 0;
    for (const TypeSummary& row : summary.types) {
        byType += row.totals.size;
    }
    RC_ASSERT(byType == capture->limits().ceiling);
    RC_ASSERT(summary.figures.used + summary.figures.free.value_or(0) == capture->limits().ceiling);
    RC_ASSERT(summary.figures.largestUsable.value_or(1) <= summary.figures.largestFree.value_or(0));

    Bytes bySize = 0;
    for (const SizeClass& sizes : sizeHistogram(freeBlocksOf(*capture), capture->limits())) {
        bySize += sizes.total;
    }
    RC_ASSERT(bySize == summary.figures.free.value_or(0));
}

TEST(Summary, TheFloorAndTheStackGuardGapAreUnusable) {
    const Figures figures = summarize(*fromMaps(R"(
40000000-80000000 ---p 0 00:00 0
c0000000-ffffe000 rw-p 0 00:00 0 [stack])"))
                                .figures;
    EXPECT_EQ(figures.free, 2 * gibibyte);
    EXPECT_EQ(figures.largestFree, gibibyte);
    EXPECT_EQ(figures.unusable, 64 * kibibyte + mebibyte);
    EXPECT_EQ(figures.largestUsable, gibibyte - 64 * kibibyte);
    EXPECT_EQ(figures.reserved(), gibibyte);
    EXPECT_NEAR(figures.fragmentation().value_or(0), 0.5, 0.001);
}

TEST(FreeSpace, GranularityStrandsTheTailAfterAnAllocation) {
    CaptureInfo info = someInfo();
    info.limits.granularity = 64 * kibibyte;
    const CapturePtr capture = fromMaps("10000-11000 rw-p 0 00:00 0\n40000-41000 rw-p 0 00:00 0", info);
    const FreeBlock block = freeBlockAt(*capture, 2);
    EXPECT_EQ(block.usable, (Range{0x20000, 0x40000}));
    EXPECT_EQ(block.unusable, 60 * kibibyte);
}

TEST(FreeSpace, ARequestMustFitInOneSearchWindow) {
    CaptureInfo info = someInfo();
    info.limits.searchWindows = {{0x10000, 0x30000}, {0x50000, 0x80000}};
    const FreeBlock block = freeBlockAt(*fromMaps("80000-81000 rw-p 0 00:00 0", info), 0);
    EXPECT_EQ(block.usable, (Range{0x50000, 0x80000}));
    EXPECT_EQ(block.unusable, 0x30000);
}

TEST(Summary, UnknownSpaceMakesTheFreeFiguresUnknown) {
    CaptureBuilder builder(someInfo());
    builder.add(Region{.range = {0x10000, 0x20000}, .state = State::Unknown});
    const Summary summary = summarize(*valueOf(std::move(builder).finish()));
    EXPECT_EQ(summary.figures.free, std::nullopt);
    EXPECT_EQ(summary.figures.fragmentation(), std::nullopt);
    EXPECT_EQ(summary.types.back().type, Type::Unknown);
}

TEST(Summary, PrivateIsWhatThisProcessAloneCanWrite) {
    const CapturePtr capture = fromMaps(R"(
10000-14000 r-xp 0000 08:01 9 /lib/a.so
14000-15000 rw-p 4000 08:01 9 /lib/a.so
20000-22000 rw-s 0000 08:01 8 /data/db)");
    const Summary summary = summarize(*capture);
    EXPECT_EQ(summary.types[indexOf(Type::Image)].totals.privateCommit, 0x1000);
    EXPECT_EQ(summary.types[indexOf(Type::Image)].largest, 0x5000);
    EXPECT_EQ(summary.types[indexOf(Type::MappedFile)].totals.privateCommit, 0);
}

TEST(Totals, PartOfARegionHasNoKnownResidentSize) {
    const CapturePtr capture = fromMaps("10000-14000 rw-p 0 00:00 0\nRss: 8 kB");
    EXPECT_EQ(totalsOf(*capture, RangeSet({{0x0, 0x14000}})).resident, 8 * kibibyte);
    EXPECT_EQ(totalsOf(*capture, RangeSet({{0x10000, 0x11000}})).resident, std::nullopt);
}

} // namespace
} // namespace fragscope::test
