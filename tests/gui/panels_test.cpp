#include "app/gui/common/histogram.h"
#include "engine/base/units.h"
#include "tests/gui/window_fixture.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QTextDocument>

#include <fstream>

namespace fragscope::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Panels : public WindowFixture {
protected:
    gui::TableView& showTable(Qt::Key tab, const QString& name) {
        press(tab, Qt::ControlModifier);
        return table(name);
    }
    void filter(const gui::TableView& view, std::string_view text) {
        click(qobject_cast<gui::TableWidget*>(view.parentWidget())->filterBox());
        type(text);
        settle();
    }
    void runQuery(std::string_view statement) {
        press(Qt::Key_8, Qt::ControlModifier);
        click(*window.findChild<QPlainTextEdit*>());
        press(Qt::Key_A, Qt::ControlModifier);
        type(statement);
        press(Qt::Key_Return, Qt::ControlModifier);
    }
};

TEST_F(Panels, TheFiguresAreTheEnginesAndFitAt1280By720) {
    open(target);
    const Summary summary = summarize(*viewState().activeCapture());
    EXPECT_EQ(label("Committed"), formatSize(summary.figures.committed));
    EXPECT_EQ(label("Largest free block"), formatSize(summary.largestFreeBlock.size()));
    const gui::TableView& types = table("Summary by type");
    EXPECT_EQ(cellText(types, positionOf(types, "type", "image"), "size"),
              formatSize(summary.types[indexOf(Type::Image)].totals.size));
    EXPECT_EQ(window.size(), QSize(1280, 720));
    EXPECT_EQ(types.horizontalScrollBar()->maximum(), 0);
    EXPECT_EQ(types.verticalScrollBar()->maximum(), 0);
}

TEST_F(Panels, AModulesRowAndItsBlockFindEachOther) {
    const Target::Library library = target.loadLibrary();
    open(target);
    const Range range = viewState().activeCapture()->moduleAt(library.code)->range;
    const gui::TableView& modules = showTable(Qt::Key_5, "Modules");
    const int row = positionOf(modules, "name", "libknown64.so");
    moveTo(pointOf(library.zeroedData + 64 * kibibyte));
    EXPECT_EQ(modules.marked(), row);

    wheel(pointOf(page), 10);
    ASSERT_FALSE(isInView(library.code));
    click(pointOf(modules, row));
    EXPECT_EQ(*viewState().selection(), RangeSet({range}));
    EXPECT_TRUE(isInView(library.code));
    doubleClick(pointOf(modules, row));
    EXPECT_EQ(viewState().viewport(), Viewport::around(*viewState().scene()->map.scale, range));
}

TEST_F(Panels, RegionsAreGroupedByAllocationAndSummed) {
    target.loadLibrary();
    open(target);
    const gui::TableView& regions = showTable(Qt::Key_6, "Regions");
    filter(regions, "libknown");
    ASSERT_EQ(regions.model()->rowCount(), 1);
    click(pointOf(regions, 0));
    press(Qt::Key_Right);
    const int last = regions.model()->rowCount() - 1;
    EXPECT_EQ(cellText(regions, last, "name"), ".bss");

    click(pointOf(regions, 1));
    click(pointOf(regions, last), Qt::ShiftModifier);
    EXPECT_THAT(label("selectionSum"),
                StartsWith(fmt::format("Selected: {} in {} blocks", cellText(regions, 0, "size"), last)));
    press(Qt::Key_C, Qt::ControlModifier);
    const std::string copied = QApplication::clipboard()->text().toStdString();
    EXPECT_THAT(copied, StartsWith("Name\tStart\tAccess\tSize\tPrivate\tShared"));
    EXPECT_EQ(std::ranges::count(copied, '\n'), last + 1);
}

TEST_F(Panels, AClickOnAHeadingSortsByValue) {
    const Range block = target.map(512 * mebibyte, "---");
    open(target);
    const gui::TableView& regions = showTable(Qt::Key_6, "Regions");
    filter(regions, "private");
    click(pointOf(regions, 0, 3) - QPoint(0, regions.horizontalHeader()->height()));
    EXPECT_EQ(cellText(regions, 0, "start"), formatAddress(block.start));
    EXPECT_TRUE(viewState().selection()->empty());
}

TEST_F(Panels, SelectionAndScrollSurviveARefresh) {
    target.ask("stripe 200");
    open(target);
    const gui::TableView& regions = showTable(Qt::Key_6, "Regions");
    regions.verticalScrollBar()->setValue(100);
    click(pointOf(regions, 105));
    const std::string top = cellText(regions, 100, "start");
    const std::string chosen = cellText(regions, 105, "start");
    target.ask("map-at {} {} rw-", 0x200000000000, page);
    press(Qt::Key_F5);

    EXPECT_EQ(regions.verticalScrollBar()->value(), 102) << "two rows came in above";
    EXPECT_EQ(cellText(regions, regions.rowAt(0), "start"), top);
    ASSERT_EQ(regions.selectedPositions().size(), 1);
    EXPECT_EQ(cellText(regions, regions.selectedPositions().front(), "start"), chosen);
}

TEST_F(Panels, EveryCountOfFreeBlocksAgreesOrSaysWhatItCounts) {
    // No request gets the block below the floor, or the one in the stack's guard gap.
    const std::string file = scratch.path("maps");
    std::ofstream(file) << "00010000-00020000 rw-p 00000000 00:00 0\nffe00000-fff00000 rw-p 00000000 00:00 0\n"
                           "fff10000-ffffe000 rw-p 00000000 00:00 0 [stack]\n";
    open({file});
    EXPECT_EQ(showTable(Qt::Key_4, "Free blocks").rows().rowCount(), 3);
    EXPECT_EQ(label("freeBlockCount"), "3 free blocks by size, 1 with usable space");
    EXPECT_NO_THROW(visible<QLabel>([](const QLabel& one) { return one.text() == "3 free blocks"; }));
}

TEST_F(Panels, FreeBlocksComeLargestFirstAndAHistogramBarMarksItsOwn) {
    const Range block = target.map(mebibyte);
    open(target);
    const gui::TableView& blocks = showTable(Qt::Key_4, "Free blocks");
    EXPECT_EQ(cellText(blocks, 0, "size"), label("Largest free block"));
    const auto* const histogram = &visible<gui::Histogram>([](const QWidget&) { return true; });
    click(histogram->mapTo(&window, QPoint(10, 30)));
    EXPECT_FALSE(viewState().selection()->within({block.end, block.end + 1}).empty())
        << "the free page after the block";
    EXPECT_TRUE(
        std::ranges::all_of(viewState().selection()->ranges(), [](Range range) { return range.size() < 4 * page; }));
}

TEST_F(Panels, AQuerysRowsMarkTheMapAndABadOneSaysWhy) {
    const Range block = target.map(7 * mebibyte, "rwx");
    open(target);
    runQuery("SELECT start, size FROM memmap WHERE protection = 'rwx'");
    EXPECT_EQ(cellText(table("Query result"), 0, "size"), "7 MiB");
    EXPECT_EQ(*viewState().selection(), RangeSet({block}));
    runQuery("DROP TABLE memmap");
    EXPECT_THAT(label("queryOutcome"), HasSubstr("read-only"));
}

TEST_F(Panels, ModulesHaveTheColumnsThatTheSourceFills) {
    open({FRAGSCOPE_TEST_SOURCE_DIR "/import/samples/hs_err-windows.txt"});
    EXPECT_THAT(showTable(Qt::Key_5, "Modules").rows().table().brief, testing::ElementsAre("name", "size", "start"));
    open(target);
    EXPECT_THAT(table("Modules").rows().table().brief, testing::ElementsAre("name", "size", "resident_bytes", "start"));
}

TEST_F(Panels, NamesStayTextInTooltips) {
    const std::string name = "<img src=x><b>&amp;";
    target.ask(R"(file "{}" r--)", scratch.write(name, std::string(page, 'x')));
    open(target);
    const gui::TableView& regions = showTable(Qt::Key_6, "Regions");
    QTextDocument tip;
    tip.setHtml(regions.model()->index(positionOf(regions, "name", name), 0).data(Qt::ToolTipRole).toString());
    EXPECT_EQ(tip.toPlainText().toStdString(), name);
}

} // namespace
} // namespace fragscope::test
