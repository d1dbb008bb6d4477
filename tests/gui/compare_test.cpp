#include "app/gui/map/capture_strip.h"
#include "engine/base/units.h"
#include "engine/model/capture_builder.h"
#include "tests/gui/window_fixture.h"

#include <QAction>

namespace fragscope::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Compare : public WindowFixture {
protected:
    QPoint chip(int row) const {
        auto* const strip = window.findChild<gui::CaptureStrip*>();
        strip->scrollToItem(strip->item(row));
        return strip->viewport()->mapTo(&window, strip->visualItemRect(strip->item(row)).center());
    }
    bool shows(Address address) { return regionAt(*viewState().scene()->sides.back().capture, address).isUsed(); }
};

TEST_F(Compare, TwoCapturesShareOneScaleAndTheChangeStandsOut) {
    const Range old = target.map(400 * kibibyte);
    open(target);
    const Target::Library library = target.loadLibrary();
    const Address added = library.zeroedData + 64 * kibibyte;
    press(Qt::Key_F6);
    ASSERT_EQ(document().shown().size(), 2);

    const auto fill = [&](Address address, std::size_t pane) {
        return map()
            .frame()
            .panes[pane]
            .shading.texels[map().projection().cellsOf({address, address + 1}).first]
            .colour();
    };
    const Rgb image = Colours::light().of(Type::Image);
    EXPECT_THAT(fill(added, 1), testing::AnyOf(image, Colours::alternate(image)));
    const Rgb paled = fill(old.start + 8 * page, 1);
    EXPECT_NE(paled, Colours::light().of(Type::Private));
    EXPECT_EQ(colourOnScreen(pointOf(old.start + 8 * page, 1) - QPoint(0, 6)), paled);

    wheel(pointOf(added, 1), 3);
    EXPECT_EQ(pointOf(added, 0).y(), pointOf(added, 1).y());
    EXPECT_THAT(tooltip(), StartsWith("libknown64.so"));
    EXPECT_THAT(tooltip(), HasSubstr("In A: Free"));
    EXPECT_TRUE(map().frame().panes[0].linkedCursor);

    const gui::TableView& changes = table("Changed ranges");
    ASSERT_TRUE(changes.isVisible());
    const int row = positionOf(changes, "name", "libknown64.so");
    EXPECT_EQ(cellText(changes, row, "change"), "added");
    EXPECT_EQ(changes.marked(), row);
    EXPECT_EQ(cellText(table("Changed modules"), 0, "change"), "loaded");
}

TEST_F(Compare, ThePanelsFollowTheHoveredSide) {
    open(target);
    const Address code = target.loadLibrary().code;
    press(Qt::Key_F6);
    press(Qt::Key_5, Qt::ControlModifier);
    EXPECT_GE(positionOf(table("Modules"), "name", "libknown64.so"), 0);
    moveTo(pointOf(code, 0));
    EXPECT_EQ(label("side"), "Side A");
    EXPECT_EQ(positionOf(table("Modules"), "name", "libknown64.so"), -1);
}

TEST_F(Compare, NextAndPreviousWalkTheChangesAndSwappingReversesThem) {
    open(target);
    std::array added{target.map(8 * mebibyte), target.map(4 * mebibyte, "r--")};
    std::ranges::sort(added);
    press(Qt::Key_F6);
    for (const Range expected : {added[0], added[1], added[0]}) {
        press(Qt::Key_F8);
        EXPECT_EQ(viewState().selection()->hull(), expected);
    }
    press(Qt::Key_F8, Qt::ShiftModifier);
    EXPECT_EQ(viewState().selection()->hull(), added[1]);
    EXPECT_EQ(table("Changed ranges").selectedPositions(), std::vector{1});

    press(Qt::Key_F7);
    EXPECT_EQ(cellText(table("Changed ranges"), 0, "change"), "removed");
}

TEST_F(Compare, AnyTwoOfTheListGoSideBySideAndCanBeRenamed) {
    open(target);
    press(Qt::Key_F5);
    press(Qt::Key_F5);
    const auto captures = document().captures();
    ASSERT_EQ(captures.size(), 3);
    EXPECT_EQ(document().shown(), std::vector{captures[2].id});

    click(chip(0), Qt::ControlModifier);
    EXPECT_EQ(document().shown(), (std::vector{captures[0].id, captures[2].id}));
    doubleClick(chip(0));
    type("<b>start</b>");
    press(Qt::Key_Return);
    EXPECT_EQ(map().frame().panes[0].title.toStdString(), "A  <b>start</b>");
}

TEST_F(Compare, ARefreshLeavesANameThatIsBeingTypedAlone) {
    open(target);
    doubleClick(chip(0));
    type("before");
    document().refresh(viewState().activeId(), viewState().activeCapture());
    type(" loading");
    press(Qt::Key_Return);
    EXPECT_EQ(document().captures().front().title, "before loading");
}

TEST_F(Compare, TwoRunsAreComparedByOwner) {
    Target other;
    other.map(8 * mebibyte);
    open({std::to_string(target.pid()), std::to_string(other.pid())});
    if (viewState().scene()->diff->comparison == Comparison::ByAddress) {
        GTEST_SKIP() << "addresses are not randomised here";
    }
    const gui::TableView& owners = table("Changes by owner");
    EXPECT_TRUE(owners.isVisible());
    EXPECT_EQ(cellText(owners, 0, "owner"), "[private]");
    EXPECT_EQ(cellText(owners, 0, "delta_bytes"), "+8 MiB");
    EXPECT_THAT(map().frame().panes[1].title.toStdString(), HasSubstr(fmt::format("({})", other.pid())));
    press(Qt::Key_F8);
    EXPECT_GT(viewState().selection()->size(), 8 * mebibyte) << "all of the owner's blocks";
}

TEST_F(Compare, ACaptureTakenUnderLiveIsListedBeforeItAndCanGoBesideIt) {
    open(target);
    press(Qt::Key_L, Qt::ControlModifier);
    press(Qt::Key_F5);
    press(Qt::Key_F6, Qt::ShiftModifier);
    const auto& captures = document().captures();
    ASSERT_EQ(captures.size(), 3);
    EXPECT_TRUE(captures[2].live);
    EXPECT_EQ(document().shown(), (std::vector{captures[1].id, captures[2].id}));
    const auto* const strip = window.findChild<gui::CaptureStrip*>();
    EXPECT_TRUE(strip->geometry().translated(strip->parentWidget()->mapTo(&window, QPoint())).contains(chip(1)))
        << "in view";
}

TEST_F(Compare, LiveFollowsTheTargetAndKeepsItsLastMapWhenItExits) {
    open(target);
    press(Qt::Key_L, Qt::ControlModifier);
    const auto scale = viewState().scene()->map.scale;
    const Range block = target.map(16 * page);
    ASSERT_TRUE(eventually([&] { return shows(block.start); }));
    EXPECT_EQ(viewState().scene()->map.scale, scale) << "the scale holds still";

    target.kill();
    ASSERT_TRUE(eventually([&] { return !window.live().isRunning(); }));
    settle();
    EXPECT_THAT(banners(), HasSubstr("has exited"));
    EXPECT_TRUE(shows(block.start));
    EXPECT_FALSE(window.commands().capture->isEnabled());
}

TEST_F(Compare, AFileFromAnotherHostIsNotSaidToHaveExited) {
    CaptureInfo info = target.scan()->info();
    info.process.host = "elsewhere";
    const Scratch folder;
    save(folder.path("file"), {{valueOf(CaptureBuilder(info).finish())}});
    open({folder.path("file")});
    press(Qt::Key_F6);
    EXPECT_THAT(banners(), testing::AllOf(HasSubstr("captured on elsewhere"), testing::Not(HasSubstr("exited"))));
}

} // namespace
} // namespace fragscope::test
