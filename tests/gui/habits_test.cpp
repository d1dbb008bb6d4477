#include "app/gui/common/theme.h"
#include "app/gui/map/capture_strip.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"
#include "tests/gui/window_fixture.h"
#include "tests/support/cli.h"

#include <QApplication>
#include <QClipboard>
#include <QFile>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QScrollBar>
#include <QTabBar>
#include <QTest>
#include <QToolButton>
#include <QUrl>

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

TEST_F(Habits, TheMapsMenuHandsAFilesFolderToTheDesktop) {
    const std::string script =
        scratch.write("xdg-open", "#!/bin/sh\nprintf %s \"$1\" >\"$0.tmp\"\nmv \"$0.tmp\" \"$0.log\"\n");
    QFile::setPermissions(script.c_str(), QFile::ReadOwner | QFile::ExeOwner);
    const QByteArray path = qgetenv("PATH");
    qputenv("PATH", QByteArray::fromStdString(scratch.path()) + ':' + path);
    const Target::Library library = target.loadLibrary();
    open(target);
    viewState().zoomTo(viewState().activeCapture()->wholeAt(library.code));
    settle();
    chooseOnMap(library.code, "Open the file's folder");
    qputenv("PATH", path);
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(script + ".log"); }));
    EXPECT_EQ(QUrl(readFile(script + ".log").c_str()).toLocalFile().toStdString(),
              std::filesystem::path(library.path).parent_path());
}

TEST_F(Habits, TheInspectorReadsACoreWhoseProcessIsGone) {
    runProgram({"gdb", "-batch", "-nx", "-p", std::to_string(target.pid()), "-ex", "gcore " + scratch.path("core")});
    target.finish();
    open({scratch.path("core")});
    const auto& regions = viewState().activeCapture()->regions();
    const Range stack = std::ranges::find(regions, Role::Stack, &Region::role)->range;
    viewState().select(RangeSet({{stack.end - 16 * kibibyte, stack.end}}));
    press(Qt::Key_I, Qt::ControlModifier);
    bool pointsIntoLibc = false;
    for (int row = 0; row < table("Bytes").rows().rowCount(); ++row) {
        pointsIntoLibc = pointsIntoLibc || cellText(table("Bytes"), row, "points_to").starts_with("libc.so.6+0x");
    }
    EXPECT_TRUE(pointsIntoLibc);
    type("target64");
    press(Qt::Key_Return);
    EXPECT_THAT(cellText(table("Text"), 0, "text"), HasSubstr("target64"));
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

TEST_F(Habits, AReportCarriesTheWarningsAboutItsSource) {
    open({scratch.write("maps", "00400000-00401000 r-xp 00000000 08:01 5 /bin/cat\nnot a mapping\n"
                                "7f0000000000-7f0000001000 rw-p 00000000 00:00 0\n")});
    const gui::OpenCapture& opened = document().captures().front();
    std::vector<std::string> warnings = warningsOf(*opened.capture);
    std::ranges::copy(opened.warnings, std::back_inserter(warnings));
    ASSERT_FALSE(warnings.empty());
    answerDialogs({chooseFile(scratch.path("page.html"))});
    press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
    ASSERT_TRUE(eventually([&] { return banners().find("The report is in") != std::string::npos; }));
    for (const std::string& warning : warnings) {
        EXPECT_THAT(readFile(scratch.path("page.html")), HasSubstr(warning.substr(0, 20)));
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
