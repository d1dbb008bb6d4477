#include "engine/analysis/names/names.h"
#include "render/labels.h"
#include "render/shading.h"
#include "tests/support/generators.h"

#include <fmt/format.h>

#include <map>

namespace fragscope::test {
namespace {

constexpr Grid grid{300, 16};

constexpr auto crowded = R"(
10000-11000 ---p 0 00:00 0
12000-13000 rw-p 0 00:00 0
14000-15000 r-xp 0 08:01 1 /lib/a.so
16000-17000 r--p 0 00:00 0
18000-19000 r--p 0 00:00 0)";

Address shownIn(Range cell, const RangeSet& changed = {}, const RangeSet& selection = {}) {
    const MapLayer layer(fromMaps(crowded), {}, changed);
    const Capture& capture = layer.capture();
    return capture.regions()[layer.resolve(cell, capture.regionsIn(cell), selection).region].range.start;
}

RC_GTEST_PROP(Seeker, AgreesWithABinarySearchForKeysInAnyOrder, ()) {
    std::vector<std::uint64_t> starts(anyBetween(1, 200));
    std::ranges::generate(starts, [] { return anyBetween(10, 500); });
    std::ranges::sort(starts);
    Seeker seeker;
    for (int i = 0; i < 30; ++i) {
        const std::uint64_t key = anyBetween(0, 510);
        const auto startedByThen = static_cast<std::size_t>(std::ranges::upper_bound(starts, key) - starts.begin());
        RC_ASSERT(seeker.seek<std::uint64_t>(starts, key, std::identity()) + 1 ==
                  std::max<std::size_t>(startedByThen, 1));
    }
}

TEST(Labels, AModulesShortNameLosesOnlyItsExtension) {
    for (const auto& [file, stem] :
         {std::pair("libc-2.28.so", "libc-2.28"), {"libz.so.1.2", "libz"}, {"System.Xml.dll", "System.Xml"}}) {
        const CapturePtr capture = fromMaps(fmt::format("10000000-18000000 r-xp 0 08:01 1 /lib/{}", file));
        const MapLayer layer(capture, {});
        const Scale scale(ScaleMode::True, std::array{capture});
        EXPECT_EQ(labelsFor(layer, grid, resolveCells(layer, {scale, {}, grid}, {})).at(1).texts.back(), stem);
    }
}

TEST(Labels, NameARunOfEqualBlocksOnce) {
    std::string maps;
    for (Address start = 0x10000000; start < 0x90000000; start += 0x8000000) {
        maps += fmt::format("{:x}-{:x} rw-p 0 00:00 0\n", start, start + 40 * mebibyte);
    }
    const CapturePtr capture = withNames(fromMaps(maps));
    const MapLayer layer(capture, {});
    const Scale scale(ScaleMode::True, std::array{capture});
    std::map<std::string, int> said;
    for (const Label& label : labelsFor(layer, grid, resolveCells(layer, {scale, {}, grid}, {}))) {
        ++said[label.texts.front()];
    }
    EXPECT_EQ(said["One of 16 x 40 MiB"], 1);
    EXPECT_EQ(said["40 MiB"], 0);
}

RC_GTEST_PROP(Cells, UsedSpaceNeverVanishesAndPickingFindsWhatIsDrawn, ()) {
    const CapturePtr capture = anyCapture();
    const MapLayer layer(capture, {});
    const Scale scale(anyBetween(0, 1) == 0 ? ScaleMode::True : ScaleMode::Folded, std::array{capture});
    const Projection projection(scale, {}, grid);
    const std::vector<MapCell> cells = resolveCells(layer, projection, {});
    for (const Region& region : capture->regions()) {
        const CellSpan span = projection.cellsOf(region.range);
        RC_ASSERT(!span.empty());
        for (const std::size_t index : {span.first, span.last - 1}) {
            const RegionSpan inCell = capture->regionsIn(projection.rangeOf(index));
            const auto used = std::ranges::count_if(std::span(capture->regions()).subspan(inCell.first, inCell.size()),
                                                    &Region::isUsed);
            RC_ASSERT(capture->regions()[cells[index].region].isUsed() == (used > 0));
            RC_ASSERT(cells[index].more == std::max<std::ptrdiff_t>(used - 1, 0));
            RC_ASSERT(capture->regionAt(addressShown(layer, projection, index, cells[index])) == cells[index].region);
        }
    }
}

TEST(Cells, ASharedCellShowsSelectedThenChangedThenImageThenCommitted) {
    const Range all{0, 0x20000};
    const RangeSet changed({{0x16000, 0x17000}});
    EXPECT_EQ(shownIn(all, changed, RangeSet({{0x18000, 0x19000}})), 0x18000);
    EXPECT_EQ(shownIn(all, changed), 0x16000);
    EXPECT_EQ(shownIn(all), 0x14000);
    EXPECT_EQ(shownIn({0, 0x14000}), 0x12000);
    EXPECT_EQ(shownIn({0, 0x12000}), 0x10000);
}

class Picture : public testing::Test {
protected:
    CapturePtr capture = fromMaps(R"(
40000000-48000000 r-xp 0 08:01 1 /lib/big.so
48000000-50000000 rw-p 8000000 08:01 1 /lib/big.so
60000000-60001000 rw-p 0 00:00 0)");
    Scale scale{ScaleMode::True, std::array{capture}};
    Projection projection{scale, {}, grid};
    Palette palette;

    Shading shadingOf(const MapLayer& layer, std::optional<Address> hover = {}) const {
        return shade(layer, projection, resolveCells(layer, projection, {}), palette, hover);
    }
    Texel at(const Shading& shading, Address address) const {
        return shading.texels[projection.cellsOf({address, address + 1}).first];
    }
};

TEST_F(Picture, HoverOutlinesTheRegionAndMoreThinlyTheRestOfItsModule) {
    const Shading shading = shadingOf(MapLayer(capture, {}), 0x44000000);
    EXPECT_EQ(at(shading, 0x44000000).style,
              Texel::outlineTop | Texel::outlineBottom | palette.colours.ink << Texel::flagBits);
    EXPECT_TRUE(at(shading, 0x4c000000).has(Texel::thinOutline));
    EXPECT_EQ(at(shading, 0x54000000).style, 0);
}

TEST_F(Picture, TheLargestFreeBlockIsOutlinedWithoutCoveringItsNeighbour) {
    const Shading shading = shadingOf(MapLayer(capture, capture->regions().back().range));
    EXPECT_EQ(at(shading, 0x68000000).outlineColour(), palette.colours.largestFree);
    EXPECT_EQ(at(shading, 0x60000000), Texel{palette.colours.of(Type::Private)});
}

TEST_F(Picture, ChangesKeepTheirColourWhileTheRestPalesAndSmallOnesAreRinged) {
    const Shading shading =
        shadingOf(MapLayer(capture, {}, RangeSet({{0x60000000, 0x60001000}, {0x80000000, 0x90000000}})));
    EXPECT_EQ(at(shading, 0x60000000).colour(), palette.colours.of(Type::Private));
    EXPECT_NE(at(shading, 0x44000000).colour(), palette.colours.of(Type::Image));
    EXPECT_EQ(at(shading, 0x88000000).colour(), palette.colours.free) << "free space never looks occupied";
    EXPECT_EQ(shading.changeRings.size(), 1);
}

TEST(Modules, NeighboursDifferAndNoDividerRunsThroughALabel) {
    const CapturePtr capture =
        fromMaps("10000000-14000000 r--p 0 08:01 1 /lib/a.so\n14000000-18000000 r-xp 4000000 08:01 1 /lib/a.so\n"
                 "18000000-20000000 r-xp 0 08:01 2 /lib/b.so\n");
    const MapLayer layer(capture, {});
    const Scale scale(ScaleMode::True, std::array{capture});
    const Projection view(scale, {}, grid);
    const std::vector<MapCell> cells = resolveCells(layer, view, {});
    Shading shading = shade(layer, view, cells, {}, {});
    const CellSpan first = view.cellsOf(capture->modules().at(0).range);
    EXPECT_NE(shading.texels[first.first + 1].colour(), shading.texels[first.last + 1].colour());
    const auto isEven = [&] {
        return std::ranges::count(std::span(shading.texels).subspan(first.first + 1, first.size() - 1),
                                  shading.texels[first.first + 1]) +
                   1 ==
               static_cast<std::ptrdiff_t>(first.size());
    };
    EXPECT_FALSE(isEven());
    clearDividers(shading, cells, first);
    EXPECT_TRUE(isEven());
}

TEST_F(Picture, ALabelStaysOnOneShadeOfAPartlyChangedBlock) {
    const Range changed{0x40000000, 0x43000000};
    const MapLayer layer(capture, {}, RangeSet({changed}));
    const std::vector<Label> labels = labelsFor(layer, grid, resolveCells(layer, projection, {}));
    EXPECT_EQ(labels.at(1).room.first, projection.cellsOf(changed).last);
}

TEST_F(Picture, OnlyBlocksWithRoomAreLabelledAndAModuleOnlyOnce) {
    const MapLayer layer(capture, capture->regions().back().range);
    std::vector<std::string> texts;
    for (const Label& label : labelsFor(layer, grid, resolveCells(layer, projection, {}))) {
        texts.push_back(label.texts.front());
        EXPECT_EQ(label.room.first / grid.columns, (label.room.last - 1) / grid.columns);
    }
    EXPECT_EQ(texts, (std::vector<std::string>{"Free 1 GiB", "big.so · 256 MiB", "Free 256 MiB",
                                               "Largest free block 2.50 GiB"}));
}

} // namespace
} // namespace fragscope::test
