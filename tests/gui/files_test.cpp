#include "tests/gui/window_fixture.h"

#include <QActionGroup>
#include <QApplication>
#include <QDropEvent>
#include <QMimeData>
#include <QTabWidget>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

class Files : public WindowFixture {
protected:
    void drop(const std::vector<std::string>& paths) {
        QList<QUrl> urls;
        std::ranges::transform(paths, std::back_inserter(urls),
                               [](const std::string& p) { return QUrl::fromLocalFile(p.c_str()); });
        QMimeData data;
        data.setUrls(urls);
        QDragEnterEvent enter(QPoint(50, 50), Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent release({50, 50}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(&window, &enter);
        QApplication::sendEvent(&window, &release);
        settle();
    }

    std::string file = scratch.path("both.fragscope");
};

TEST_F(Files, SavesEveryCaptureAndOpensThemAgain) {
    open(target);
    press(Qt::Key_F5);
    document().rename(viewState().activeId(), "later");
    answerDialogs({chooseFile(scratch.path("both"))});
    press(Qt::Key_S, Qt::ControlModifier);
    EXPECT_FALSE(window.isWindowModified());
    EXPECT_EQ(window.preferences().recentFiles, QStringList(file.c_str()));

    answerDialogs({chooseFile(file)});
    press(Qt::Key_O, Qt::ControlModifier);
    const auto& captures = document().captures();
    ASSERT_EQ(captures.size(), 4);
    EXPECT_EQ(captures[3].title, "later");
    EXPECT_EQ(spellOut(*captures[2].capture), spellOut(*captures[0].capture));
}

TEST_F(Files, AsksBeforeUnsavedCapturesAreLost) {
    open(target);
    answerDialogs({pressButton("Cancel")});
    press(Qt::Key_W, Qt::ControlModifier);
    EXPECT_EQ(document().captures().size(), 1);
    answerDialogs({pressButton("Cancel")});
    press(Qt::Key_Q, Qt::ControlModifier);
    EXPECT_TRUE(window.isVisible());

    answerDialogs({pressButton("Save"), chooseFile(file)});
    press(Qt::Key_Q, Qt::ControlModifier);
    EXPECT_TRUE(eventually([&] { return !window.isVisible(); }));
    EXPECT_EQ(loadAll(file).size(), 1);
}

TEST_F(Files, ClosingWaitsForASaveUnderWay) {
    save(scratch.path("opened"), {{manyRegions(10)}});
    open({scratch.path("opened")});
    answerDialogs({chooseFile(file)});
    window.commands().save->trigger();
    EXPECT_FALSE(window.close());
    EXPECT_TRUE(eventually([&] { return !window.isVisible(); }));
    EXPECT_EQ(loadAll(file).size(), 1);
}

TEST_F(Files, AFailedSaveKeepsTheWindowOpenAndSaysWhy) {
    open(target);
    answerDialogs({pressButton("Save"), chooseFile("/proc/nowhere.fragscope")});
    press(Qt::Key_Q, Qt::ControlModifier);
    EXPECT_TRUE(window.isVisible());
    EXPECT_THAT(banners(), HasSubstr("Cannot save /proc/nowhere.fragscope"));
    EXPECT_TRUE(window.isWindowModified());
}

TEST_F(Files, RemovingTheLastCaptureGoesBackToThePicker) {
    save(file, {{manyRegions(10)}});
    open({file});
    moveTo(pointOf(page));
    press(Qt::Key_W, Qt::ControlModifier);
    EXPECT_TRUE(table("Processes").isVisible());
}

TEST_F(Files, TwoDroppedFilesGoSideBySideAndABadOneIsABanner) {
    save(file, {{manyRegions(10)}});
    save(scratch.path("other"), {{fromMaps("10000-20000 rw-p 0 00:00 0")}});
    drop({file, scratch.path("other")});
    ASSERT_EQ(document().shown().size(), 2);
    moveTo(pointOf(0x7f0000000000, 1));
    EXPECT_EQ(tooltip(), "") << "past the ceiling of the 32-bit side";

    drop({scratch.write("cut", readFile(file).substr(0, 5000))});
    EXPECT_THAT(banners(), HasSubstr("is cut short"));
    EXPECT_EQ(document().shown().size(), 2);
}

TEST_F(Files, TheExportedMapIsWhatIsOnScreen) {
    open(target);
    answerDialogs({chooseFile(scratch.path("map.png"))});
    press(Qt::Key_E, Qt::ControlModifier);
    const QImage picture(scratch.path("map.png").c_str());
    ASSERT_EQ(picture.width(), map().width());
    EXPECT_GT(picture.height(), map().height()) << "with the legend";
    const QRect area = map().frame().geometry.area(0);
    EXPECT_EQ(picture.pixel(area.center()) & 0xffffff, colourOnScreen(map().mapTo(&window, area.center())));
    const QRect ruler(0, area.top(), area.left(), area.height());
    QImage blank = picture.copy(ruler);
    blank.fill(Qt::white);
    EXPECT_NE(picture.copy(ruler), blank) << "with the ruler and labels";
}

TEST_F(Files, TheLayoutIsRemembered) {
    open(target);
    press(Qt::Key_5, Qt::ControlModifier);
    window.resize(1100, 650);
    window.commands().colourings->actions().back()->trigger();
    settle();
    window.preferences().save();

    const gui::MainWindow next(gui::Preferences::load(), MapView::Renderer::Painter);
    EXPECT_EQ(next.size(), QSize(1100, 650));
    EXPECT_EQ(next.findChild<QTabWidget*>()->currentIndex(), 4);
    EXPECT_TRUE(next.commands().colourings->actions().back()->isChecked());
}

} // namespace
} // namespace fragscope::test
