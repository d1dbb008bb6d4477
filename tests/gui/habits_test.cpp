#include "app/gui/common/theme.h"
#include "app/gui/map/capture_strip.h"
#include "engine/base/units.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/cli.h"

#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QScrollBar>
#include <QTabBar>
#include <QTest>
#include <QToolButton>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

class Habits : public WindowFixture {
protected:
    void chooseOnMap(Address address, const QString& item) {
        QTest::mouseClick(window.windowHandle(), Qt::RightButton, {}, pointOf(address));
        ASSERT_TRUE(eventually([] { return QApplication::activePopupWidget() != nullptr; }));
        auto* const menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        const QList<QAction*> actions = menu->actions();
        const auto found = std::ranges::find(actions, item, [](QAction* one) { return one->text().remove('&'); });
        ASSERT_TRUE(found != actions.end() && (*found)->isEnabled());
        QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*found).center());
        window.activateWindow();
        settle();
    }
    static std::string clipboard() { return QApplication::clipboard()->text().toStdString(); }
    std::string currentTab() const {
        const auto* const tabs = window.findChild<QTabBar*>();
        return tabs->tabText(tabs->currentIndex()).toStdString();
    }
};

TEST_F(Habits, TheMapsMenuCopiesZoomsAndShowsTheRow) {
    const Target::Library library = target.loadLibrary();
    open(target);
    const Range code = viewState().activeCapture()->regionHolding(library.code).range;
    viewState().zoomTo(viewState().activeCapture()->wholeAt(library.code));
    settle();
    chooseOnMap(library.code, "Copy path");
    EXPECT_EQ(clipboard(), library.path);
    chooseOnMap(library.code, "Copy address");
    EXPECT_EQ(clipboard(), formatAddress(code.start));
    const Position before = viewState().viewport().span;
    chooseOnMap(library.code, "Zoom to it");
    EXPECT_LT(viewState().viewport().span, before);
    chooseOnMap(library.code, "Show in the table of regions");
    EXPECT_EQ(currentTab(), "Regions");
    EXPECT_EQ(table("Regions").selectedPositions().size(), 1);
}

TEST_F(Habits, TheInspectorFollowsPointersFindsTextAndPagesNothingIn) {
    const Range untouched = target.map(8 * mebibyte);
    open(target);
    chooseOnMap(untouched.start + mebibyte, "Inspect");
    EXPECT_EQ(cellText(table("Bytes"), 0, "points_to"), "8 MiB not in RAM");
    EXPECT_TRUE(target.scan(Detail::Pages)->pages()->within(untouched).empty());

    const auto& regions = viewState().activeCapture()->regions();
    const Range stack = std::ranges::find(regions, Role::Stack, &Region::role)->range;
    viewState().select(RangeSet({{stack.end - 16 * kibibyte, stack.end}}));
    settle();
    gui::TableView& bytes = table("Bytes");
    int row = 0;
    while (row < bytes.rows().rowCount() && !cellText(bytes, row, "points_to").starts_with("libc.so.6+0x")) {
        ++row;
    }
    ASSERT_LT(row, bytes.rows().rowCount());
    const std::string name = cellText(bytes, row, "points_to");
    bytes.scrollToPosition(row);
    click(pointOf(bytes, row, 3));
    EXPECT_THAT(label("inspectorCaption"), testing::StartsWith(name.substr(0, name.size() - 1)));
    clickButton("Back");
    EXPECT_EQ(cellText(bytes, row, "points_to"), name);

    viewState().select({});
    press(Qt::Key_I, Qt::ControlModifier);
    type("target64");
    press(Qt::Key_Return);
    EXPECT_THAT(cellText(table("Text"), 0, "text"), HasSubstr("target64"));
    target.finish();
    press(Qt::Key_Return);
    EXPECT_THAT(label("inspectorCaption"), HasSubstr("exited"));
}

TEST_F(Habits, ASelectionFadesTheRest) {
    const Range one = target.map(256 * mebibyte);
    const Range other = target.map(256 * mebibyte);
    open(target);
    const QPoint far = pointOf(other.start + 8 * mebibyte);
    const Rgb before = colourOnScreen(far);
    viewState().select(RangeSet({one}));
    settle();
    EXPECT_EQ(colourOnScreen(far), blend(before, gui::Theme::current().colours().free, 0.72));
}

TEST_F(Habits, AShortcutReachesWouldItFitWhoseAnswerIsYesOrNo) {
    open(target);
    press(Qt::Key_4, Qt::ControlModifier);
    type("1M");
    EXPECT_TRUE(eventually([&] { return window.findChild<QLabel*>("fitVerdict")->isVisible(); }));
    EXPECT_EQ(label("fitVerdict"), "Yes");
    press(Qt::Key_A, Qt::ControlModifier);
    type("1000T");
    EXPECT_TRUE(eventually([&] { return label("fitVerdict") == "No"; }));
}

TEST_F(Habits, NoFilterOrSearchOutlivesItsProcess) {
    type("no such name");
    open(target);
    press(Qt::Key_F, Qt::ControlModifier);
    type("nothing like it");
    press(Qt::Key_Return);
    const auto* const search = qobject_cast<QLineEdit*>(QApplication::focusWidget());
    press(Qt::Key_P, Qt::ControlModifier);
    EXPECT_EQ(qobject_cast<QLineEdit*>(QApplication::focusWidget())->text(), "");
    open(Target());
    EXPECT_EQ(search->text() + search->findChild<QLabel*>()->text(), "");

    const gui::MainWindow next({.panel = 8}, MapView::Renderer::Painter);
    EXPECT_EQ(next.preferences().panel, 0) << "the Trace tab is hidden at the start";
}

TEST_F(Habits, AComparisonShowsEachTypesChangeAndFitsASmallScreen) {
    open(target);
    target.map(64 * mebibyte);
    press(Qt::Key_F6);
    press(Qt::Key_1, Qt::ControlModifier);
    const gui::TableView& types = table("Summary by type");
    EXPECT_EQ(cellText(types, positionOf(types, "type", "private"), "delta_bytes"), "+64 MiB");
    for (const QSize size : {QSize(1280, 720), QSize(800, 500)}) {
        window.resize(size);
        for (const Qt::Key panel : {Qt::Key_1, Qt::Key_4, Qt::Key_5, Qt::Key_6, Qt::Key_7}) {
            press(panel, Qt::ControlModifier);
            EXPECT_EQ(window.size(), size);
            for (const auto* const one : window.findChildren<gui::TableView*>()) {
                EXPECT_FALSE(one->isVisible() && one->horizontalScrollBar()->maximum() > 0)
                    << one->accessibleName().toStdString();
            }
        }
        const auto* const strip = window.findChild<gui::CaptureStrip*>();
        EXPECT_LE(strip->widthOfShown(), strip->width());
    }
}

TEST_F(Habits, TheTimelineStacksByTypeAndGoesIntoTheReport) {
    target.map(64 * mebibyte);
    cli({"record", std::to_string(target.pid()), "--every", "20ms", "--for", "200ms", "-o", scratch.path("recording")});
    open({scratch.path("recording")});
    clickButton("By type");
    EXPECT_TRUE(eventually([&] { return chart("Timeline").legendText().contains("Private 64."); }));

    answerDialogs({chooseFile(scratch.path("page.html"))});
    press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_TRUE(eventually([&] { return banners().find("The report is in") != std::string::npos; }));
    EXPECT_NE(readFile(scratch.path("page.html")).find("<h2>Timeline"), std::string::npos);
    window.commands().copyFindings->trigger();
    EXPECT_THAT(clipboard(), testing::StartsWith("## target64"));
}

} // namespace
} // namespace fragscope::test
