#include "engine/model/capture_builder.h"
#include "engine/model/naming.h"
#include "tests/support/generators.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::ElementsAre;

std::string faultOf(std::initializer_list<Range> ranges) {
    CaptureBuilder builder(someInfo());
    for (const Range range : ranges) {
        builder.add(Region{.range = range, .state = State::Committed});
    }
    return errorOf(std::move(builder).finish());
}

RC_GTEST_PROP(Capture, RegionsTileTheSpace, ()) {
    RC_ASSERT(tilesItsSpace(*anyCapture()));
}

RC_GTEST_PROP(Capture, FindsTheRegionAtAnyAddress, ()) {
    const CapturePtr capture = anyCapture();
    const Address address = anyBetween(0, capture->limits().ceiling - 1);
    RC_ASSERT(regionAt(*capture, address).range.contains(address));
}

RC_GTEST_PROP(CaptureBuilder, MarksOnlyFreeSpaceAsUnknownAndKeepsEachRegionsCounters, ()) {
    const CapturePtr before = anyCapture();
    const auto anyAddress = [&] {
        const Range range = before->regions()[anyBetween(0, before->regions().size() - 1)].range;
        return anyBetween(range.start, range.end - 1);
    };
    const RangeSet unknown({{anyAddress(), anyAddress()}, {anyAddress(), anyAddress()}, {anyAddress(), anyAddress()}});
    CaptureBuilder builder{CapturePtr(before)};
    builder.markUnknown(unknown);
    const CapturePtr after = std::move(builder).finish().value();
    RC_ASSERT(tilesItsSpace(*after));
    for (std::size_t i = 0; i < after->regions().size(); ++i) {
        const Region& region = after->regions()[i];
        const std::size_t was = before->regionAt(region.range.start);
        if (before->regions()[was].isFree()) {
            RC_ASSERT(unknown.sizeWithin(region.range) == (region.isFree() ? 0 : region.range.size()));
        } else {
            RC_ASSERT(region == before->regions()[was] && after->counters(i) == before->counters(was));
        }
    }
}

TEST(CaptureBuilder, CopiesACaptureOnlyIfItIsShared) {
    CapturePtr capture = manyRegions(10);
    const std::string before = spellOut(*capture);
    const Region* const regions = capture->regions().data();
    CaptureBuilder renaming{CapturePtr(capture)};
    renaming.rename(1, {.label = renaming.intern("another")});
    EXPECT_NE(spellOut(*valueOf(std::move(renaming).finish())), before);
    EXPECT_EQ(spellOut(*capture), before);
    EXPECT_EQ(valueOf(CaptureBuilder(std::move(capture)).finish())->regions().data(), regions);
}

TEST(CaptureBuilder, RefusesWhatCannotTile) {
    EXPECT_EQ(faultOf({{0x1000, 0x3000}, {0x2000, 0x4000}}), "the region at 0x2000-0x4000 overlaps the one before");
    EXPECT_EQ(faultOf({{0x2000, 0x2000}}), "the region at 0x2000-0x2000 is empty");
    EXPECT_EQ(faultOf({{0x1000, 0xfffff000}}), "the region at 0x1000-0xfffff000 ends past the address space");
}

TEST(CaptureBuilder, RefusesImpossibleLimits) {
    CaptureInfo info = someInfo();
    info.limits.granularity = 0;
    EXPECT_EQ(errorOf(CaptureBuilder(info).finish()), "0 is not a possible page size or granularity");
}

TEST(Capture, CountersThatWereNotReadAreUnknownNotZero) {
    const CapturePtr capture = fromMaps("10000-20000 rw-p 0 00:00 0");
    EXPECT_EQ(capture->detail(), Detail::Layout);
    EXPECT_EQ(capture->counter(1, Counter::Resident), std::nullopt);
}

TEST(RangeSet, MergesWhatTouchesAndDropsWhatIsEmpty) {
    const RangeSet set({{30, 40}, {10, 20}, {20, 25}, {35, 36}, {50, 50}});
    EXPECT_THAT(std::vector(set.ranges().begin(), set.ranges().end()), ElementsAre(Range{10, 25}, Range{30, 40}));
    EXPECT_EQ(set.size(), 25);
    EXPECT_EQ(set.within({25, 30}).size(), 0);
    EXPECT_EQ(set.within({24, 31}).size(), 2);
}

TEST(RangeSet, TogglingTakesOutWhatIsInAndAddsWhatIsNot) {
    EXPECT_EQ(RangeSet({{10, 40}}).toggled({20, 30}), RangeSet({{10, 20}, {30, 40}}));
    EXPECT_EQ(RangeSet({{10, 20}}).toggled({20, 30}), RangeSet({{10, 30}}));
}

TEST(Protection, ReadsBackWhatItWrites) {
    const Protection all{true, true, true, true, true, true, true};
    EXPECT_EQ(formatProtection(all), "rwx+copy+guard+nocache+writecombine");
    EXPECT_EQ(parseProtection(formatProtection(all)), all);
    EXPECT_EQ(parseProtection("---"), Protection{});
    EXPECT_EQ(parseProtection("rw-+other"), std::nullopt);
}

TEST(Naming, ABackslashSeparatesOnlyOnWindows) {
    EXPECT_EQ(fileName(R"(C:\Windows\ntdll.dll)", Os::Windows), "ntdll.dll");
    EXPECT_EQ(fileName(R"(/tmp/a\b)", Os::Linux), R"(a\b)");
    EXPECT_EQ(fileName("[vdso]", Os::Linux), "[vdso]");
}

} // namespace
} // namespace fragscope::test
