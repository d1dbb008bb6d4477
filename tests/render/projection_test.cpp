#include "render/projection.h"
#include "tests/support/generators.h"

namespace fragscope::test {
namespace {

constexpr Grid grid{400, 32};

Scale anyScale() {
    std::vector<CapturePtr> captures(anyBetween(1, 2));
    std::ranges::generate(captures, anyCapture);
    return {anyBetween(0, 1) == 0 ? ScaleMode::True : ScaleMode::Folded, captures};
}

std::size_t anyCell() {
    return anyBetween(0, grid.cellCount() - 1);
}

Viewport anyViewport(const Scale& scale) {
    const Projection whole(scale, {}, grid);
    const std::size_t cell = anyCell();
    return whole.zoomed(static_cast<double>(Bytes{1} << anyBetween(0, 40)), cell, whole.startOf(cell));
}

Scale foldedScaleOf(std::string_view maps) {
    return {ScaleMode::Folded, std::array{fromMaps(maps)}};
}

RC_GTEST_PROP(Scale, RisesAndIsInvertibleToTheByte, ()) {
    const Scale scale = anyScale();
    const Address address = scale.addressAt(anyBetween(0, Scale::length - 1));
    RC_ASSERT(scale.addressAt(scale.positionOf(address)) == address);
    RC_ASSERT(scale.positionOf(address) < scale.positionOf(address + 1));
    RC_ASSERT(scale.positionOf(0) == Position{0});
}

RC_GTEST_PROP(Projection, PixelToAddressToPixel, ()) {
    const Scale scale = anyScale();
    const Projection projection(scale, anyViewport(scale), grid);
    const std::size_t cell = anyCell();
    const Range range = projection.rangeOf(cell);
    const Address address = anyBetween(range.start, range.end - 1);
    const CellSpan back = projection.cellsOf({address, address + 1});
    RC_ASSERT(back.first <= cell && cell < back.last);
    // One byte spans several cells only when the zoom is finer than bytes.
    RC_ASSERT(back.size() == std::size_t{1} || projection.rangeOf(back.first).size() == Bytes{1});
}

RC_GTEST_PROP(Projection, ZoomingInKeepsTheAddressUnderTheCursor, ()) {
    const Scale scale = anyScale();
    Viewport viewport;
    const std::size_t cell = anyCell();
    const Range first = Projection(scale, viewport, grid).rangeOf(cell);
    const Address address = first.start + first.size() / 2;
    for (int notch = 0; notch < 80; ++notch) {
        viewport = Projection(scale, viewport, grid).zoomed(1.5, cell, address);
        RC_ASSERT(Projection(scale, viewport, grid).rangeOf(cell).contains(address));
    }
    const Address pageStart = alignDown(address, 4 * kibibyte);
    RC_ASSERT(Projection(scale, viewport, grid).cellsOf({pageStart, pageStart + 4 * kibibyte}).size() >=
              std::size_t{1});
    RC_ASSERT(Projection(scale, viewport, grid).rangeOf(cell).size() < 4 * kibibyte);
}

RC_GTEST_PROP(Projection, NoMoveLeavesTheMap, ()) {
    const Scale scale = anyScale();
    const Projection projection(scale, anyViewport(scale), grid);
    const Address start = anyBetween(0, scale.end() - 1);
    const Range range{start, anyBetween(start + 1, scale.end())};
    const Viewport revealed = anyViewport(scale).revealing(scale, range);
    for (const Viewport viewport :
         {projection.panned(static_cast<std::int64_t>(anyBetween(0, 40000)) - 20000),
          projection.zoomed(0.01, anyCell(), start), Viewport::around(scale, range), revealed}) {
        RC_ASSERT(viewport.span > Position{0} && viewport.origin <= Scale::length - viewport.span);
    }
    RC_ASSERT(revealed.addresses(scale).contains(range));
}

TEST(Scale, TrueScaleRowsStartAtRoundAddresses) {
    const Scale scale(ScaleMode::True, std::array{fromMaps("")});
    EXPECT_EQ(Projection(scale, {}, grid).startOf(5 * grid.columns), 640 * mebibyte);
}

TEST(Scale, FoldingGivesMostOfTheMapToWhatIsCommitted) {
    const CapturePtr capture = manyRegions(3000);
    const Scale scale(ScaleMode::Folded, std::array{capture});
    const Range used{capture->regions()[1].range.start, capture->regions().back().range.start};
    EXPECT_GT(scale.positionOf(used.end) - scale.positionOf(used.start), Scale::length / 4 * 3);
    Seeker seeker;
    EXPECT_TRUE(scale.isFoldedAt(0, seeker));
    EXPECT_FALSE(scale.isFoldedAt(used.start, seeker));
}

TEST(Scale, HoldsStillForASmallChangeButNotForALargeOne) {
    const std::string base = "10000000-11000000 rw-p 0 00:00 0\n20000000-21000000 r--p 0 00:00 0\n";
    const Scale scale = foldedScaleOf(base);
    EXPECT_TRUE(scale.canStandInFor(foldedScaleOf(base + "21000000-21010000 rw-p 0 00:00 0")));
    EXPECT_FALSE(scale.canStandInFor(foldedScaleOf(base + "21000000-22000000 rw-p 0 00:00 0")));
}

} // namespace
} // namespace fragscope::test
