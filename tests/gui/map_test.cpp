#include "app/gui/common/theme.h"
#include "app/gui/map/overview_strip.h"
#include "engine/base/units.h"
#include "tests/gui/window_fixture.h"

#include <QActionGroup>

namespace fragscope::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Map : public WindowFixture {
protected:
    Map() : library(target.loadLibrary()), inLibrary(library.zeroedData + 64 * kibibyte) {}

    /// The commonest colour of a few pixels near the top of the row. All of them miss labels, and most miss hatching.
    Rgb fillAt(QPoint point) const {
        const int inwards = point.x() > map().width() / 2 ? -2 : 2;
        std::array<Rgb, 3> colours{};
        std::ranges::generate(colours,
                              [&, step = 0]() mutable { return colourOnScreen(point + QPoint(inwards * step++, -6)); });
        return colours[0] == colours[1] ? colours[0] : colours[2];
    }
    Range regionRangeAt(Address address) { return regionAt(*viewState().activeCapture(), address).range; }
    Address hovered() { return viewState().hover().value_or(MapHit{}).address; }

    Target::Library library;
    Address inLibrary;
};

TEST_F(Map, PicksAProcessAndNamesTheLibraryUnderThePointer) {
    EXPECT_THAT(map().rendererName().toStdString(),
                StartsWith(qEnvironmentVariable("EXPECTED_RENDERER").toStdString()));
    const std::string name = fmt::format("pick{}me", target.pid());
    target.ask("name {}", name);
    ASSERT_TRUE(eventually([&] { return positionOf(table("Processes"), "name", name) >= 0; })) << "the list refreshes";
    type(name);
    press(Qt::Key_Return);
    ASSERT_TRUE(viewState().scene());
    ASSERT_EQ(viewState().activeCapture()->process().pid, target.pid());

    const Rgb image = Colours::light().of(Type::Image);
    EXPECT_THAT(fillAt(pointOf(inLibrary)), testing::AnyOf(image, Colours::alternate(image)));
    moveTo(pointOf(inLibrary));
    EXPECT_THAT(tooltip(), StartsWith("libknown64.so · Image · .bss\n" + library.path + '\n'));
    EXPECT_THAT(tooltip(), HasSubstr(formatAddress(regionRangeAt(inLibrary).start)));
    EXPECT_THAT(tooltip(), HasSubstr("2 MiB · committed · rw- · 0 B resident"));
    EXPECT_EQ(label("pointer"), formatAddress(hovered()) + "  libknown64.so");

    moveTo({600, 45});
    EXPECT_EQ(tooltip(), "");
}

TEST_F(Map, ColoursFollowTheChoiceAndTheTheme) {
    open(target);
    window.commands().colourings->actions().at(static_cast<int>(Colouring::ByProtection))->trigger();
    settle();
    EXPECT_EQ(fillAt(pointOf(inLibrary)), Colours::light().of(Type::Private)) << "read and write";
    window.commands().themes->actions().at(static_cast<int>(ThemeChoice::Dark))->trigger();
    settle();
    EXPECT_EQ(fillAt(pointOf(inLibrary)), Colours::dark().of(Type::Private));
}

TEST_F(Map, OnePageAmidFreeTerabytesIsDrawnAtTrueScale) {
    constexpr Address lonely = 0x200000000000;
    target.ask("map-at {} {} rw-", lonely, page);
    open(target);
    window.commands().scales->actions().at(static_cast<int>(ScaleMode::True))->trigger();
    settle();
    const QPoint point = pointOf(lonely);
    EXPECT_EQ(colourOnScreen(point), Colours::light().of(Type::Private));
    EXPECT_EQ(colourOnScreen(point + QPoint(1, 0)), Colours::light().of(Type::Private));

    wheel(point, 60);
    EXPECT_EQ(regionRangeAt(hovered()), (Range{lonely, lonely + page}))
        << "it stays under the pointer all the way down";
    EXPECT_GT(map().projection().cellsOf({lonely, lonely + page}).size(), 50);
    moveTo(pointOf(0x200000000000 - 8 * page));
    doubleClick(point, Qt::RightButton);
    moveTo(pointOf(inLibrary));
    EXPECT_THAT(tooltip(), HasSubstr("more here"));
}

TEST_F(Map, TheMouseZoomsPansAndResets) {
    open(target);
    const QPoint point = pointOf(inLibrary);
    moveTo(point);
    const Address anchor = hovered();
    wheel(point, 4);
    EXPECT_NEAR(static_cast<double>(Scale::length) / static_cast<double>(viewState().viewport().span), 5.06, 0.01);
    EXPECT_LE((pointOf(anchor) - point).manhattanLength(), 1);

    const QPoint to = pointOf(anchor) + QPoint(point.x() > 400 ? -120 : 120, 0);
    drag(point, to, Qt::LeftButton);
    EXPECT_LE((pointOf(anchor) - to).manhattanLength(), 1);
    EXPECT_TRUE(viewState().selection()->empty()) << "a drag is not a click";

    const Position span = viewState().viewport().span;
    drag(to, to - QPoint(0, 40), Qt::RightButton);
    EXPECT_NEAR(static_cast<double>(span) / static_cast<double>(viewState().viewport().span), 2, 0.01);

    doubleClick(to, Qt::RightButton);
    EXPECT_TRUE(viewState().viewport().showsAll());
}

TEST_F(Map, AClickSelectsAndADoubleClickZoomsToTheBlock) {
    const Range block = target.map(mebibyte);
    open(target);
    click(pointOf(inLibrary));
    EXPECT_EQ(*viewState().selection(), RangeSet({regionRangeAt(inLibrary)}));
    click(pointOf(block.start + block.size() / 2), Qt::ControlModifier);
    EXPECT_EQ(label("selectionSum"), "Selected: 3 MiB in 2 blocks · 3 MiB committed · 0 B resident");

    doubleClick(pointOf(block.start + block.size() / 2));
    EXPECT_NEAR(static_cast<double>(map().projection().cellsOf(block).size()),
                static_cast<double>(map().projection().grid().cellCount()) / 2, 2);
}

TEST_F(Map, TheOverviewShowsWhereTheViewIsAndMovesIt) {
    open(target);
    auto& strip = *window.findChild<gui::OverviewStrip*>();
    const QRect mapPlace = map().geometry();
    EXPECT_FALSE(strip.isVisible());
    wheel(map().mapTo(&window, map().rect().center()), 10);
    ASSERT_TRUE(strip.isVisible());
    EXPECT_EQ(map().geometry(), mapPlace);
    EXPECT_NEAR(strip.marker().center().x(), strip.width() / 2.0, strip.width() / 8.0);

    const Position span = viewState().viewport().span;
    const QPoint right(strip.width() * 3 / 4, strip.height() / 2);
    click(strip.mapTo(&window, right));
    EXPECT_NEAR(strip.marker().center().x(), right.x(), 2);
    EXPECT_EQ(viewState().viewport().span, span);
    EXPECT_EQ(colourOnScreen(strip.mapTo(&window, QPoint(right.x(), 1))), Colours::light().ink);
    strip.setFocus();
    press(Qt::Key_Left);
    EXPECT_LT(strip.marker().center().x(), right.x() - 2);
    viewState().setViewport({});
    EXPECT_FALSE(strip.isVisible());
    EXPECT_TRUE(map().hasFocus());
}

TEST_F(Map, TheKeyboardDoesAllOfIt) {
    open(target);
    press(Qt::Key_Right);
    const Range first = regionRangeAt(hovered());
    press(Qt::Key_Right);
    const Range second = regionRangeAt(hovered());
    EXPECT_EQ(second.start, first.end);
    EXPECT_THAT(tooltip(), HasSubstr(formatAddress(second.start)));

    press(Qt::Key_Space);
    EXPECT_EQ(*viewState().selection(), RangeSet({second}));
    press(Qt::Key_Plus);
    EXPECT_EQ(viewState().viewport().span, Scale::length / 2);
    const Position origin = viewState().viewport().origin;
    press(Qt::Key_Down, Qt::ShiftModifier);
    EXPECT_GT(viewState().viewport().origin, origin);
    press(Qt::Key_Up, Qt::ShiftModifier);
    EXPECT_EQ(viewState().viewport().origin, origin);
    press(Qt::Key_Return);
    EXPECT_EQ(viewState().viewport(), Viewport::around(*viewState().scene()->map.scale, second));
    press(Qt::Key_Home);
    EXPECT_TRUE(viewState().viewport().showsAll());
    press(Qt::Key_Escape);
    EXPECT_TRUE(viewState().selection()->empty());
}

TEST_F(Map, TheSearchBoxGoesToAModuleOrAnAddress) {
    const Range block = target.map(page);
    open(target);
    press(Qt::Key_F, Qt::ControlModifier);
    type("LIBKNOWN");
    press(Qt::Key_Return);
    EXPECT_EQ(viewState().selection()->hull(), viewState().activeCapture()->moduleAt(library.code)->range);

    press(Qt::Key_F, Qt::ControlModifier);
    type(formatAddress(block.start + 16));
    press(Qt::Key_Return);
    EXPECT_EQ(viewState().selection()->hull(), block);
    EXPECT_GT(map().projection().cellsOf(block).size(), 10) << "large enough to see";
}

} // namespace
} // namespace fragscope::test
