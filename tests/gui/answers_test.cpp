#include "app/gui/panels/finding_card.h"
#include "engine/base/units.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/demo.h"

#include <QActionGroup>
#include <QLineEdit>
#include <QTabBar>
#include <QToolButton>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

class Answers : public WindowFixture {
protected:
    void clickToolButton(const QString& text) {
        click(visible<QToolButton>([&](const QToolButton& button) { return button.text().startsWith(text); }));
    }
    void ask(std::string_view size) {
        click(visible<QLineEdit>([](const QLineEdit& edit) { return edit.accessibleName() == "Size of the request"; }));
        press(Qt::Key_A, Qt::ControlModifier);
        type(size);
        press(Qt::Key_Return);
    }
    Rgb fillAt(Address address, std::size_t pane = 0) const {
        return map()
            .frame()
            .panes[pane]
            .shading.texels[map().projection().cellsOf({address, address + 1}).first]
            .colour();
    }
};

class SplitSpace : public Answers {
protected:
    void SetUp() override {
        if (FRAGSCOPE_HAS_32_BIT == 0) {
            GTEST_SKIP() << "there is no 32-bit demo";
        }
        DemoProcess demo("32", {"split-by-module"});
        demo.stepToTheEnd();
        open({std::to_string(demo.pid())});
        const Capture& capture = *viewState().activeCapture();
        plugin = std::ranges::find_if(capture.modules(), [&](const Module& module) {
                     return capture.text(module.path).find("plugin") != std::string::npos;
                 })->range;
    }

    Range plugin;
};

TEST_F(SplitSpace, ClickingAFindingShowsItsRanges) {
    const auto* const tabs = window.findChild<QTabBar*>();
    EXPECT_EQ(tabs->tabText(1), "Findings (1)");
    EXPECT_LE(tabs->tabRect(tabs->count() - 1).right(), tabs->width()) << "every tab is in view at 1280 by 720";
    press(Qt::Key_2, Qt::ControlModifier);
    const auto& card = visible<gui::FindingCard>([](const auto&) { return true; });
    EXPECT_THAT(card.accessibleDescription().toStdString(), HasSubstr("libfragscope-demo-plugin32.so"));
    click(card);
    EXPECT_EQ(*viewState().selection(), RangeSet({plugin}));
    EXPECT_TRUE(card.isChecked());
}

TEST_F(SplitSpace, ARequestLightsUpItsPlacesOrElseWhatIsInTheWay) {
    press(Qt::Key_4, Qt::ControlModifier);
    ask("1G");
    EXPECT_THAT(label("fitAnswer"), HasSubstr("1 GiB fits, in 3 free blocks"));
    EXPECT_EQ(viewState().preview().ranges().size(), 3);
    const Address below = alignDown(plugin.start, 128 * mebibyte) - 200 * mebibyte;
    const Rgb lit = fillAt(below);
    EXPECT_NE(lit, Colours::light().free);

    ask("2G");
    EXPECT_THAT(label("fitAnswer"), HasSubstr("does not fit"));
    EXPECT_EQ(*viewState().selection(), RangeSet({plugin}));
    EXPECT_EQ(cellText(table("In the way"), 0, "name"), "libfragscope-demo-plugin32.so");
    EXPECT_GT(viewState().preview().size(), 2 * gibibyte);
    EXPECT_EQ(colourOnScreen(pointOf(below)), lit);

    ask("2 parsecs");
    EXPECT_THAT(label("fitAnswer"), HasSubstr("is not a size"));
    EXPECT_TRUE(viewState().selection()->empty() && viewState().preview().empty());
}

TEST_F(SplitSpace, SelectingABlockerPreviewsItsBlockWhileThePanelShows) {
    press(Qt::Key_4, Qt::ControlModifier);
    clickToolButton("All blockers");
    const gui::TableView& blockers = table("Blockers");
    click(pointOf(blockers, 0));
    EXPECT_TRUE(viewState().preview().hull().contains(plugin));
    EXPECT_EQ(formatSize(viewState().preview().size()), cellText(blockers, 0, "block_if_moved_bytes"));
    press(Qt::Key_1, Qt::ControlModifier);
    EXPECT_TRUE(viewState().preview().empty());
}

TEST_F(Answers, AGuessShowsItsEvidenceAndAHealthyProcessNoFinding) {
    const Range code = target.map(8 * mebibyte, "rwx");
    open(target);
    moveTo(pointOf(code.start + 4 * mebibyte));
    EXPECT_THAT(tooltip(), testing::AllOf(testing::StartsWith("JIT code?"), HasSubstr("A guess. It is executable")));
    press(Qt::Key_2, Qt::ControlModifier);
    EXPECT_THAT(label("verdict"), testing::StartsWith("No finding."));
}

TEST_F(Answers, ResidencyShowsSinglePagesAndThoseThatCameAndWent) {
    const Range block = target.map(32 * page);
    const Range leaving = target.map(4 * page);
    const auto middleOf = [&](Bytes index) { return block.start + index * page + page / 2; };
    target.ask("touch {} {}", block.start + 5 * page, page);
    target.ask("touch {} {}", leaving.start, leaving.size());
    open(target);
    window.commands().colourings->actions().back()->trigger();
    viewState().zoomTo(block);
    settle();
    const Palette palette{Colours::light(), Colouring::ByResidency};
    const Region& region = regionAt(*viewState().activeCapture(), block.start);
    EXPECT_EQ(fillAt(middleOf(5)), palette.colourOf(region, {Residence::Private, 255}));
    EXPECT_EQ(fillAt(middleOf(6)), palette.colourOf(region, {Residence::Absent}));
    moveTo(pointOf(middleOf(5)));
    EXPECT_THAT(tooltip(), HasSubstr(formatAddress(block.start + 5 * page) + ": resident · private"));

    target.ask("touch {} {}", block.start + 9 * page, 2 * page);
    target.ask("unmap {} {}", leaving.start, leaving.size());
    press(Qt::Key_F6);
    EXPECT_EQ(fillAt(middleOf(9), 1), Colours::light().change);
    EXPECT_NE(fillAt(middleOf(5), 1), Colours::light().change);
    moveTo(pointOf(middleOf(9), 1));
    EXPECT_THAT(tooltip(), HasSubstr("paged in since A"));
    viewState().zoomTo(leaving);
    settle();
    EXPECT_EQ(fillAt(leaving.start + page, 0), Colours::light().change);

    clickToolButton("Pages");
    EXPECT_THAT(label("diffTotals"), HasSubstr("The working set changed by"));
    const gui::TableView& pages = table("Changed pages");
    const int gone = positionOf(pages, "start", formatAddress(leaving.start, 12));
    EXPECT_EQ(cellText(pages, gone, "direction"), "out");
    EXPECT_EQ(cellText(pages, gone, "size"), "16 KiB");
}

} // namespace
} // namespace fragscope::test
