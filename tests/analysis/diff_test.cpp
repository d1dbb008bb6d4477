#include "engine/analysis/diff/diff.h"
#include "engine/analysis/usage/summary.h"
#include "tests/support/generators.h"

#include <fmt/format.h>

namespace fragscope::test {
namespace {

std::string changesBetween(std::string_view before, std::string_view after) {
    std::string text;
    for (const RangeChange& change : diffCaptures(fromMaps(before), fromMaps(after)).changes) {
        text += fmt::format("{}{} {:x}-{:x}", text.empty() ? "" : ", ", nameOf(change.kind), change.range.start,
                            change.range.end);
    }
    return text;
}

CaptureInfo anotherRun() {
    CaptureInfo info = someInfo();
    info.process.pid = 43;
    return info;
}

RC_GTEST_PROP(Diff, SumsUp, ()) {
    const CapturePtr before = anyBetween(0, 1) == 0 ? anySmallCapture() : anyCapture();
    const CapturePtr after = anyBetween(0, 1) == 0 ? anySmallCapture() : anyCapture();
    const auto growth = static_cast<std::int64_t>(summarize(*after).figures.used - summarize(*before).figures.used);
    for (const Comparison comparison : allOf<Comparison>()) {
        const Diff diff = diffCaptures(before, after, comparison);
        std::int64_t byOwner = 0;
        std::int64_t byRange = 0;
        std::ranges::for_each(diff.owners, [&](const OwnerChange& owner) { byOwner += owner.sizeDelta(); });
        std::ranges::for_each(diff.changes, [&](const RangeChange& change) { byRange += change.delta; });
        RC_ASSERT(static_cast<std::int64_t>(diff.added - diff.removed) == growth);
        RC_ASSERT(byOwner == growth);
        RC_ASSERT(comparison == Comparison::ByOwner || byRange == growth);
    }
}

RC_GTEST_PROP(Diff, AgreesWithAPageByPageComparison, ()) {
    const CapturePtr before = anySmallCapture();
    const CapturePtr after = anySmallCapture();
    const Diff diff = diffCaptures(before, after);
    const RangeSet changed = changedRanges(diff, *after);
    Bytes added = 0;
    for (Address at = mebibyte; at < 2 * mebibyte; at += 4 * kibibyte) {
        const Region& was = regionAt(*before, at);
        const Region& is = regionAt(*after, at);
        added += was.isFree() && is.isUsed() ? 4 * kibibyte : 0;
        const bool differs =
            was.state != is.state || was.protection != is.protection || ownerAt(*before, at) != ownerAt(*after, at);
        const bool reported = !changed.within({at, at + 1}).empty();
        RC_ASSERT(!differs || reported);
        RC_ASSERT(!reported || was.isUsed() || is.isUsed());
    }
    RC_ASSERT(diff.added == added);
    RC_ASSERT(diffCaptures(after, before).removed == added);
}

RC_GTEST_PROP(Diff, OfACaptureWithItselfIsEmpty, ()) {
    const CapturePtr capture = anyCapture();
    const Diff diff = diffCaptures(capture, capture);
    RC_ASSERT(diff.changes.empty() && diff.owners.empty() && diff.modules.empty());
}

TEST(Diff, ASplitOrAMergeIsNoChange) {
    constexpr auto whole = "10000-30000 rw-p 0 00:00 0\n40000-60000 r--p 0 08:01 9 /data";
    constexpr auto split = "10000-20000 rw-p 0 00:00 0\n20000-30000 rw-p 0 00:00 0\n"
                           "40000-50000 r--p 0 08:01 9 /data\n50000-60000 r--p 10000 08:01 9 /data";
    EXPECT_EQ(changesBetween(whole, split), "");
    EXPECT_EQ(changesBetween(split, whole), "");
}

TEST(Diff, ANewMappingThatMergedIntoTheOneAboveIsAdded) {
    EXPECT_EQ(changesBetween("20000-30000 rw-p 0 00:00 0", "10000-30000 rw-p 0 00:00 0"), "added 10000-20000");
}

TEST(Diff, GrowthInPlaceIsAResize) {
    EXPECT_EQ(changesBetween("10000-20000 rw-p 0 00:00 0", "10000-30000 rw-p 0 00:00 0"), "resized 20000-30000");
    EXPECT_EQ(changesBetween("20000-30000 rw-p 0 00:00 0 [stack]", "10000-30000 rw-p 0 00:00 0 [stack]"),
              "resized 10000-20000");
    EXPECT_EQ(changesBetween("10000-30000 rw-p 0 00:00 0 [heap]", "10000-20000 rw-p 0 00:00 0 [heap]"),
              "resized 20000-30000");
}

TEST(Diff, HolesPunchedInOneMappingAreRemovals) {
    EXPECT_EQ(changesBetween("10000-50000 rw-p 0 00:00 0", "10000-20000 rw-p 0 00:00 0\n30000-40000 rw-p 0 00:00 0"),
              "removed 20000-30000, removed 40000-50000");
}

TEST(Diff, AnotherFileInTheSamePlaceIsARemovalAndAnAddition) {
    EXPECT_EQ(changesBetween("10000-20000 r--p 0 08:01 1 /a", "10000-20000 r--p 0 08:01 2 /b"),
              "removed 10000-20000, added 10000-20000");
}

TEST(Diff, GrowthInsideAReservationShowsAsCommitted) {
    constexpr auto before = "10000-90000 ---p 0 00:00 0\nRss: 0 kB";
    constexpr auto after = "10000-30000 rw-p 0 00:00 0\nRss: 8 kB\n30000-90000 ---p 0 00:00 0\nRss: 0 kB";
    EXPECT_EQ(changesBetween(before, after), "reprotected 10000-30000");
    const Diff diff = diffCaptures(fromMaps(before), fromMaps(after));
    ASSERT_EQ(diff.owners.size(), 1);
    EXPECT_EQ(diff.owners[0].owner, "[private]");
    EXPECT_EQ(diff.owners[0].sizeDelta(), 0);
    EXPECT_EQ(diff.owners[0].committedDelta(), 0x20000);
    EXPECT_EQ(diff.owners[0].residentDelta(), 8 * kibibyte);
}

constexpr auto firstRun = R"(
10000-12000 r-xp 0 08:01 1 /lib/moves.so
20000-22000 r-xp 0 08:01 2 /lib/unloaded.so
50000-51000 rw-p 0 00:00 0 [heap])";
constexpr auto secondRun = R"(
30000-32000 r-xp 0 08:01 1 /lib/moves.so
40000-41000 r-xp 0 08:01 3 /lib/loaded.so
41000-42000 rw-p 1000 08:01 3 /lib/loaded.so
70000-74000 rw-p 0 00:00 0 [heap])";

TEST(Diff, ListsModulesLoadedUnloadedAndMoved) {
    std::string text;
    for (const ModuleChange& change : diffCaptures(fromMaps(firstRun), fromMaps(secondRun)).modules) {
        text += fmt::format("{} {}; ", change.path, nameOf(change.kind));
    }
    EXPECT_EQ(text, "/lib/loaded.so loaded; /lib/moves.so moved; /lib/unloaded.so unloaded; ");
    EXPECT_NE(changesBetween(firstRun, secondRun).find("added 40000-42000"), std::string::npos)
        << "one change for a whole module";
}

TEST(Diff, TwoRunsAreComparedByOwner) {
    const Diff diff = diffCaptures(fromMaps(firstRun), fromMaps(secondRun, anotherRun()));
    EXPECT_EQ(diff.comparison, Comparison::ByOwner);
    EXPECT_TRUE(diff.changes.empty());
    EXPECT_EQ(diff.modules.size(), 2);
    ASSERT_EQ(diff.owners.size(), 3);
    EXPECT_EQ(diff.owners[0].owner, "[heap]");
    EXPECT_EQ(diff.owners[0].sizeDelta(), 0x3000);
    EXPECT_EQ(changedRanges(diff, *diff.after), RangeSet({{0x40000, 0x42000}, {0x70000, 0x74000}}));
}

TEST(Diff, TwoProcessesLaidOutAlikeAreComparedByAddress) {
    EXPECT_EQ(diffCaptures(fromMaps(firstRun), fromMaps(firstRun, anotherRun())).comparison, Comparison::ByAddress);
}

} // namespace
} // namespace fragscope::test
