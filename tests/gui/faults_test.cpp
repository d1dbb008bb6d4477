#include "engine/doctor/own_memory.h"
#include "tests/gui/window_fixture.h"

#include <QApplication>
#include <QLabel>
#include <QPlainTextEdit>
#include <QThreadPool>
#include <QWindow>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

class Faults : public WindowFixture {
protected:
    std::string largeFile() {
        save(scratch.path("large"), {{manyRegions(60'000)}, {manyRegions(70'000)}});
        return scratch.path("large");
    }
    QPlainTextEdit& editor() const {
        return visible<QPlainTextEdit>([](const QWidget&) { return true; });
    }
    /// Not through press(), which would wait for the answer.
    void startQuery(const QString& statement) {
        press(Qt::Key_8, Qt::ControlModifier);
        editor().setFocus();
        editor().setPlainText(statement);
        QKeyEvent run(QEvent::KeyPress, Qt::Key_Return, Qt::ControlModifier);
        QApplication::sendEvent(window.windowHandle(), &run);
    }
    static void letEventsFlowFor(int milliseconds) {
        QEventLoop loop;
        QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
        loop.exec();
    }
};

TEST_F(Faults, ClosingAtAnyPointOfALoadLeavesNothingRunning) {
    const std::string file = largeFile();
    for (const int milliseconds : {0, 10, 40, 160, 320}) {
        gui::MainWindow other({}, MapView::Renderer::Painter);
        other.show();
        other.capturer().open({file + "@1", file + "@2"});
        letEventsFlowFor(milliseconds);
    }
    settle();
    EXPECT_TRUE(QThreadPool::globalInstance()->waitForDone(20'000));
}

TEST_F(Faults, OpeningAnotherInMidLoadShowsTheLast) {
    const std::string file = largeFile();
    for (const int milliseconds : {0, 20, 100}) {
        window.capturer().open({file});
        letEventsFlowFor(milliseconds);
        milliseconds == 20 ? window.capturer().cancel() : void();
        open(target);
        EXPECT_EQ(viewState().activeCapture()->process().pid, target.pid());
        EXPECT_EQ(banners(), "");
    }
}

TEST_F(Faults, AnExceptionInAJobIsAnErrorOrABanner) {
    gui::Job job;
    std::string error;
    job.start([](Progress&) -> Result<int> { throw std::bad_alloc(); },
              [&](const Result<int>& result) { error = errorOf(result); });
    settle();
    EXPECT_THAT(error, HasSubstr("ran out of memory"));
    EXPECT_EQ(banners(), "");
    job.start([](Progress&) -> int { throw std::logic_error("<b>planted"); }, [](int) { ADD_FAILURE(); });
    settle();
    EXPECT_THAT(banners(), HasSubstr("an internal error: <b>planted."));
}

TEST_F(Faults, ALateAnswerDoesNotMarkAnotherCapture) {
    open(target);
    const gui::CaptureId first = viewState().activeId();
    press(Qt::Key_F5);
    startQuery("SELECT start FROM memmap");
    document().show({first});
    settle();
    EXPECT_THAT(label("queryOutcome"), testing::HasSubstr("shown before"));
    EXPECT_TRUE(viewState().selection()->empty());
}

TEST_F(Faults, ARunawayQueryGivesWayToTheNext) {
    open(target);
    startQuery("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n");
    letEventsFlowFor(100);
    EXPECT_TRUE(gui::Job::anyRunning());
    editor().setPlainText("SELECT 42 AS answer");
    press(Qt::Key_Return, Qt::ControlModifier);
    EXPECT_EQ(cellText(visible<gui::TableView>([](const QWidget&) { return true; }), 0, "answer"), "42");
    EXPECT_TRUE(QThreadPool::globalInstance()->waitForDone(10'000));
}

TEST_F(Faults, HostileNamesAreTextEverywhere) {
    const std::string name = "<h1>&x\x1b[2J\xff";
    target.ask(R"(name "{}")", name);
    std::filesystem::copy(target.libraryPath(), scratch.path(name));
    const Target::Library library = target.loadLibrary(scratch.path(name));
    open(target);
    moveTo(pointOf(library.code));
    EXPECT_THAT(tooltip(), HasSubstr("<h1>&x\\x1b[2J\uFFFD"));
    EXPECT_THAT(window.windowTitle().toStdString(), HasSubstr("<h1>&x\\x1b[2J\uFFFD"));
    for (int panel = 0; panel < 7; ++panel) {
        press(static_cast<Qt::Key>(Qt::Key_1 + panel), Qt::ControlModifier);
    }
    for (const QWidget* const widget : window.findChildren<QWidget*>()) {
        const auto* const text = qobject_cast<const QLabel*>(widget);
        EXPECT_FALSE(text != nullptr && text->text().contains("<h1>") && text->textFormat() != Qt::PlainText);
        EXPECT_FALSE(widget->toolTip().contains("<h1>")) << widget->metaObject()->className();
    }
}

// The window is drawn only now and then, because drawing every frame with software OpenGL would take minutes.
TEST_F(Faults, AnHourOfLiveKeepsEveryCaptureAndLittleOfThemInMemory) {
    constexpr std::size_t ticks = 3600;
    open(target);
    // The least in use near the end of each half, when no job happens to hold a copy of the timeline.
    std::array<std::size_t, 2> inUse{SIZE_MAX, SIZE_MAX};
    std::size_t tick = 0;
    const auto connection = QObject::connect(&document(), &gui::Document::historiesChanged, &window, [&] {
        tick = document().histories().at(0).extent.captureCount;
        if (tick % (ticks / 2) > ticks / 2 - 100) {
            std::size_t& least = inUse[tick > ticks / 2 ? 1 : 0];
            least = std::min<std::size_t>(least, own_memory::heapBytesInUse());
        }
        window.setUpdatesEnabled(tick % 100 == 0);
    });
    window.live().setInterval(0);
    window.live().start(gui::Placement::Forward);
    while (tick < ticks && window.live().isRunning()) {
        letEventsFlowFor(100);
    }
    window.live().stop();
    QObject::disconnect(connection);
    settle();
    EXPECT_GE(window.timeline().track()->points.size(), ticks);
    EXPECT_LE(inUse[1], inUse[0] + ticks / 2 * 3 * kibibyte);
}

} // namespace
} // namespace fragscope::test
