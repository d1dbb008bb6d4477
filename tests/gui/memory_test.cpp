#include "app/gui/common/theme.h"
#include "app/gui/map/lens.h"
#include "app/gui/map/parts_bar.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/cli.h"
#include "tests/support/layouts.h"
#include "tests/support/shaped_memory.h"

namespace fragscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class MemoryInTheWindow : public WindowFixture {
protected:
    explicit MemoryInTheWindow(MapView::Renderer renderer = MapView::Renderer::Best)
        : WindowFixture(std::nullopt, renderer) {}

    View shownView() { return viewState().scene()->view(); }
    const Heap& heap() { return *viewState().scene()->sides.back().heap(); }
    gui::PartsBar& bar() const {
        return visible<gui::PartsBar>([](const QWidget&) { return true; });
    }
    static const Colours& colours() { return gui::Theme::current().colours(); }

    /// Both canvases must draw this.
    void expectThePartsInTheirColours() {
        child.ask("malloc 20 1");
        child.ask("malloc 60 100000");
        child.ask("malloc 1 1");
        const Address lazy = child.ask("touch 30");
        child.ask("lazy 30");
        const Address other = child.ask("touch 30");
        open({child.source()});
        const Address start = heap().spans.front().range.start;
        EXPECT_EQ(colourOnScreen(pointOf(start + 10 * mebibyte)), colours().of(Part::InUse));
        EXPECT_EQ(colourOnScreen(pointOf(other + 15 * mebibyte)), colours().of(Part::Unexplained));
        EXPECT_NEAR(colourOnScreen(pointOf(lazy + 15 * mebibyte)) & 0xff, colours().of(Part::LazilyFreed) & 0xff, 3);
        EXPECT_EQ(colourOnScreen(bar().mapTo(&window, bar().segmentOf(Part::InUse).center())),
                  colours().of(Part::InUse));
    }

    ShapedMemory child;
};

class MemoryWithoutOpenGl : public MemoryInTheWindow {
protected:
    MemoryWithoutOpenGl() : MemoryInTheWindow(MapView::Renderer::Painter) {}
};

TEST_F(MemoryInTheWindow, DrawsEachPartInTheColourOfTheBar) {
    expectThePartsInTheirColours();
}

TEST_F(MemoryWithoutOpenGl, DrawsEachPartInTheColourOfTheBar) {
    expectThePartsInTheirColours();
}

TEST_F(MemoryInTheWindow, LeadsWithTheSentenceOfTheSummary) {
    child.ask("malloc 100 40");
    open({child.source()});
    EXPECT_EQ(label("memoryHeadline") + ". " + label("memoryDetail"),
              json({"summary", child.source(), "--detail", "heap"}).at("text").get<std::string>());
    EXPECT_EQ(map().frame().panes[0].headings.at(map().frame().panes[0].headings.size() - 2).name, "glibc main arena");
    clickButton("What to do");
    EXPECT_THAT(label("verdict"), HasSubstr("1 finding"));
}

TEST_F(MemoryInTheWindow, OpensOnTheViewThatSuitsUntilTheUserChooses) {
    const auto viewOf = [&](const CapturePtr& capture) {
        document().show({document().add({.capture = capture})});
        settle();
        return shownView();
    };
    const std::string resident = anonymous(gibibyte, mebibyte) + "Rss: 4 kB\n";
    CaptureInfo limited = linux64();
    limited.limits.addressSpace = mebibyte;
    open({child.source()});
    EXPECT_EQ(shownView(), View::Memory);
    EXPECT_EQ(viewOf(fromMaps(resident)), View::AddressSpace) << "32-bit";
    EXPECT_EQ(viewOf(scanned(target.pid())), View::Memory);
    EXPECT_EQ(viewOf(fromMaps(resident, limited)), View::AddressSpace) << "a limit is near";
    EXPECT_EQ(viewOf(scanned(child.pid(), Detail::Layout)), View::AddressSpace) << "residency is unknown";
    clickButton("Memory");
    EXPECT_THAT(label("memoryDetail"), HasSubstr("The map shows committed memory"));
    EXPECT_EQ(viewOf(fromMaps(resident)), View::Memory);
    EXPECT_EQ(window.preferences().view, View::Memory);
}

TEST_F(MemoryInTheWindow, TheSelectionSurvivesASwitchAndSearchFindsALibrary) {
    const Address start = child.ask("touch 30");
    open({child.source()});
    click(pointOf(start + mebibyte));
    EXPECT_EQ(*viewState().selection(), RangeSet({{start, start + 30 * mebibyte}}));
    press(Qt::Key_D, Qt::ControlModifier);
    EXPECT_EQ(shownView(), View::AddressSpace);
    press(Qt::Key_M, Qt::ControlModifier);
    EXPECT_EQ(viewState().selection()->size(), 30 * mebibyte);
    press(Qt::Key_F, Qt::ControlModifier);
    type("libc.so");
    press(Qt::Key_Return);
    EXPECT_EQ(shownView(), View::Memory);
    EXPECT_THAT(ownerAt(*viewState().activeCapture(), viewState().selection()->hull().start), HasSubstr("libc.so"));
    viewState().selectAndReveal(RangeSet({viewState().scene()->sides[0].summary.largestFreeBlock}));
    settle();
    EXPECT_EQ(shownView(), View::AddressSpace) << "only that view can show free space";
}

TEST_F(MemoryInTheWindow, TheLensAndTheWheelReachSingleBlocks) {
    child.ask("malloc 100 40");
    open({child.source()});
    const Range block = heap().pins.front().range;
    moveTo(pointOf(block.start));
    const auto& lens = visible<gui::Lens>([](const QWidget&) { return true; });
    ASSERT_TRUE(lens.range().contains(block));
    // A line marks the start of each page, so this looks at the longer end of the block.
    const Address edge = std::clamp(alignUp(block.start, heapPageSize), block.start, block.end);
    const Address inside = edge - block.start > block.end - edge ? (block.start + edge) / 2 : (edge + block.end) / 2;
    EXPECT_EQ(colourOnScreen(lens.mapTo(&window, lens.pointOf(inside))), colours().of(Part::InUse));
    EXPECT_THAT(tooltip(), HasSubstr("of heap here"));
    wheel(pointOf(block.start), 15);
    moveTo(pointOf(inside));
    EXPECT_THAT(tooltip(), AllOf(HasSubstr("in use"), HasSubstr("of free memory in RAM")));
}

TEST_F(MemoryInTheWindow, TheKeyboardCrossesTheHeadingsAndTheBarSelectsAPart) {
    child.ask("malloc 30 1");
    child.ask("touch 30");
    open({child.source()});
    moveTo(pointOf(heap().spans.front().range.start + 20 * mebibyte));
    for (std::size_t row = 0; row < map().projection().grid().rows; ++row) {
        press(Qt::Key_Down);
        ASSERT_TRUE(viewState().hover()) << row;
    }
    EXPECT_GT(viewState().hover().value_or(MapHit()).address, heap().spans.front().range.end);
    click(bar().mapTo(&window, bar().segmentOf(Part::Unexplained).center()));
    EXPECT_EQ(viewState().selection()->size() / mebibyte, 30);
}

TEST_F(MemoryInTheWindow, SideBySideSaysWhatGrewAndWhetherItIsInUse) {
    child.ask("malloc 20 1");
    open({child.source()});
    const Address start = heap().spans.front().range.start;
    child.ask("malloc 40 1");
    press(Qt::Key_F6);
    EXPECT_THAT(label("memoryHeadline"), AllOf(HasSubstr("RAM grew by 40"), HasSubstr("mostly in use")));
    EXPECT_THAT(bar().accessibleDescription().toStdString(), HasSubstr("+40"));
    EXPECT_EQ(colourOnScreen(pointOf(start + 40 * mebibyte, 1)), colours().of(Part::InUse));
    EXPECT_NE(colourOnScreen(pointOf(start + 10 * mebibyte, 1)), colours().of(Part::InUse)) << "it did not change";
    moveTo(pointOf(start + 40 * mebibyte, 1));
    EXPECT_THAT(tooltip(), HasSubstr("In A nothing in RAM"));
}

TEST_F(MemoryInTheWindow, SaysWhatItCouldNotLookInto) {
    child.ask("touch 100");
    open({child.source()});
    clickButton("What was not seen");
    EXPECT_THAT(label("verdict"), AllOf(HasSubstr("could not be looked into"), testing::Not(HasSubstr("No finding"))));
}

TEST_F(MemoryInTheWindow, LiveReadsTheHeapAndTheTimelineStacksItsParts) {
    child.ask("malloc 20 1");
    open({child.source()});
    clickButton("Live");
    EXPECT_TRUE(eventually(
        [&] { return !document().histories().empty() && document().histories()[0].extent.captureCount > 1; }));
    clickButton("Stop Live");
    EXPECT_THAT(chart("Timeline").legendText().toStdString(),
                AllOf(testing::StartsWith("Resident"), HasSubstr("Heap, in use 20")));
    clickButton("Address space");
    EXPECT_THAT(chart("Timeline").legendText().toStdString(), testing::StartsWith("Committed"));
}

TEST_F(MemoryInTheWindow, ThePickerShowsAFamilyUnderItsParent) {
    child.ask("touch 100");
    const std::string worker = std::to_string(child.ask("fork"));
    // The list refreshes after input.
    type("memory-shapes");
    const gui::TableView& view = table("Processes");
    ASSERT_TRUE(eventually([&] { return positionOf(view, "pid", worker) >= 0; }));
    const int parent = positionOf(view, "pid", child.source());
    EXPECT_EQ(positionOf(view, "pid", worker), parent + 1);
    EXPECT_EQ(view.rows().content().depths[parent + 1], view.rows().content().depths[parent] + 1);
    EXPECT_THAT(cellText(view, parent, "family_bytes"), testing::MatchesRegex("10[0-9] MiB"));
}

} // namespace
} // namespace fragscope::test
