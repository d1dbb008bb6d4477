#include "app/gui/session/spool.h"
#include "engine/os/files.h"
#include "engine/trace/tracer.h"
#include "tests/gui/window_fixture.h"

#include <QDialog>
#include <QDir>
#include <QLineEdit>
#include <QMessageBox>
#include <QTabBar>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The list, and for each side its capture, trace and timeline.
std::string onScreenIn(gui::MainWindow& window) {
    std::string text;
    for (const gui::OpenCapture& open : window.document().captures()) {
        text += fmt::format("listed '{}' at {}\n", open.title, open.capture->info().time.value_or(0));
    }
    for (const gui::Scene::Side& side : window.viewState().scene()->sides) {
        text += fmt::format("side at {}\n{}", side.capture->info().time.value_or(0), spellOut(*side.capture));
        for (const TracedMapping& mapping : side.traced ? side.traced->mappings : std::vector<TracedMapping>()) {
            text += fmt::format("{:x} by {}\n", mapping.range.start, side.traced->blame.nameOf(mapping.stack));
        }
        text += side.tracedHeap() ? fmt::format("{} blocks\n", side.tracedHeap()->blocks.size()) : "";
    }
    const gui::Track* const track = window.timeline().track();
    return text + (track ? fmt::format("timeline {}\n", fmt::join(track->chart->times, " ")) : "");
}

class Documents : public WindowFixture {
protected:
    Documents() { window.live().setInterval(200); }

    std::string traceOf(const std::string& shape) const {
        std::string path = scratch.path(shape + ".fragscope");
        valueOf(trace({.launch = {.command = {productPath("fragscope-demo"), shape, "--every", "30ms", "--exit"},
                                  .streams = Subprocess::Streams::Aside},
                       .options = {.heap = true},
                       .output = {pathFromUtf8(path)},
                       .every = Duration(10)},
                      Progress()));
        return path;
    }
    /// The program ends by itself once the window that traced it has gone.
    void launchTrace() {
        answerDialogs({[this](QDialog& dialog) {
            const QList<QLineEdit*> lines = dialog.findChildren<QLineEdit*>();
            lines.front()->setText(QString("tail --pid=%1 -f /dev/null").arg(target.pid()));
            lines.back()->setText(QString::fromStdString(running));
            pressButton("Launch")(dialog);
        }});
        press(Qt::Key_T, Qt::ControlModifier);
        awaitPoints(2);
    }
    void startLive() {
        open(target);
        press(Qt::Key_L, Qt::ControlModifier);
        awaitPoints(3);
    }
    std::size_t pointCount() { return window.timeline().track() ? window.timeline().track()->points.size() : 0; }
    void awaitPoints(std::size_t count) {
        ASSERT_TRUE(eventually([&] { return pointCount() >= count; })) << banners();
    }
    void saveAs(const std::string& path) {
        answerDialogs({[path](QDialog& dialog) {
            // The dialog that asks about replacing the file opens before this handler returns.
            if (std::filesystem::exists(path)) {
                answerDialogs({pressButton("Yes")});
            }
            chooseFile(path)(dialog);
        }});
        press(Qt::Key_S, Qt::ControlModifier);
    }
    static std::string onScreenAfterOpening(const std::string& path) {
        gui::MainWindow next({}, MapView::Renderer::Painter);
        next.capturer().open({path});
        settle();
        EXPECT_FALSE(next.isWindowModified());
        return onScreenIn(next);
    }
    /// Presses `button` in the next message box, and keeps the box's text.
    std::function<void(QDialog&)> answer(const QString& button) {
        return [this, button](QDialog& dialog) {
            asked = dynamic_cast<QMessageBox&>(dialog).text().toStdString();
            pressButton(button)(dialog);
        };
    }
    bool hasTracePanel() const { return window.findChild<QTabBar*>()->isTabVisible(8); }
    QStringList spools() const {
        return QDir(dataFolder.path("fragscope/unsaved").c_str()).entryList(QDir::Files | QDir::Hidden);
    }

    std::string saved = scratch.path("saved.fragscope");
    std::string running = scratch.path("running.fragscope");
    std::string listing = FRAGSCOPE_TEST_SOURCE_DIR "/import/samples/maps.txt";
    std::string asked;
};

TEST_F(Documents, ATraceIsSavedWholeWithItsNamesOverItselfOrElsewhere) {
    const std::string file = traceOf("heap-pinned");
    const std::size_t count = loadAll(file).size();
    open({file});
    click(onTimeline(1));
    document().rename(viewState().activeId(), "early");
    click(onTimeline(count - 1), Qt::ShiftModifier);
    ASSERT_THAT(onScreenIn(window), testing::AllOf(HasSubstr("'early'"), HasSubstr(" blocks"), HasSubstr(" by ")));

    for (const std::string& path : {file, saved, file}) {
        saveAs(path);
        EXPECT_EQ(banners(), "");
        EXPECT_FALSE(window.isWindowModified());
        EXPECT_EQ(onScreenAfterOpening(path), onScreenIn(window));
        EXPECT_EQ(loadAll(path).size(), count);
    }
    EXPECT_FALSE(std::filesystem::exists(file + ".old")) << "nothing of it was lost";
    click(onTimeline(0));
    EXPECT_EQ(document().find(document().shown().front())->title, "start") << "it still loads from the replaced file";
}

TEST_F(Documents, TwoTracesAListingAndSwappedSidesAllComeBack) {
    open({listing});
    open({traceOf("heap-pinned"), traceOf("failed-request")});
    press(Qt::Key_F7);
    saveAs(saved);
    EXPECT_EQ(onScreenAfterOpening(saved), onScreenIn(window));
    EXPECT_THAT(runProgram({productPath("fragscope-cli"), "events", saved}).out, HasSubstr("loadLevel"));
}

TEST_F(Documents, ARecordingThatIsOpenAlreadyIsNotSavedTwice) {
    const std::string file = traceOf("heap-pinned");
    open({file + "@1", file + "@2"});
    saveAs(saved);
    open({saved});
    saveAs(saved);
    EXPECT_EQ(document().captures().size(), 2);
    EXPECT_EQ(loadAll(saved).size(), loadAll(file).size());
}

TEST_F(Documents, AFileThatHasMoreThanTheWindowIsKeptAsOld) {
    save(saved, {{manyRegions(1)}, {manyRegions(2)}});
    open({saved});
    saveAs(saved);
    EXPECT_FALSE(std::filesystem::exists(saved + ".old"));
    save(saved, {{manyRegions(1)}, {manyRegions(2)}, {manyRegions(3)}});
    saveAs(saved);
    EXPECT_THAT(banners(), HasSubstr("saved.fragscope.old"));
    EXPECT_EQ(loadAll(saved + ".old").size(), 3);
}

TEST_F(Documents, LiveAddsNoArgumentsToTheFileThatItGoesOnFrom) {
    ChildProcess secretive({"sh", "-c", "echo; read line", "--password=hunter2"});
    secretive.readLine();
    runProgram({productPath("fragscope-cli"), "record", std::to_string(secretive.pid()), "-o", saved, "--for", "1ms"});
    dataFolder.write("fragscope", "so that nothing can be spooled");
    open({saved});
    press(Qt::Key_L, Qt::ControlModifier);
    clickButton("Stop Live");
    saveAs(saved);
    EXPECT_EQ(loadAll(saved).size(), 2);
    EXPECT_THAT(readFile(saved), Not(HasSubstr("hunter2")));
}

TEST_F(Documents, SavingOntoARunningRecordingIsRefused) {
    ChildProcess recorder(
        {productPath("fragscope-cli"), "record", std::to_string(target.pid()), "-o", running, "--every", "50ms"});
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(running); }));
    open({running});
    saveAs(running);
    EXPECT_THAT(banners(),
                HasSubstr(fmt::format("it is being written by fragscope-cli record (pid {})", recorder.pid())));
    awaitPoints(pointCount() + 2);
    saveAs(saved);
    EXPECT_GE(loadAll(saved).size(), 3) << "under another name it is saved as far as it has come";
}

TEST_F(Documents, LiveIsSavedAfterTheTargetHasExited) {
    startLive();
    target.kill();
    ASSERT_TRUE(eventually([&] { return !window.live().isRunning(); }));
    click(onTimeline(0), Qt::ShiftModifier);
    EXPECT_TRUE(window.isWindowModified());
    saveAs(saved);
    EXPECT_FALSE(window.isWindowModified());
    EXPECT_THAT(onScreenAfterOpening(saved), testing::AllOf(onScreenIn(window), HasSubstr("timeline")));
}

TEST_F(Documents, LiveOffAndOnKeepsItsHistory) {
    startLive();
    clickButton("Stop Live");
    const std::vector<Timestamp> before = window.timeline().track()->chart->times;
    press(Qt::Key_L, Qt::ControlModifier);
    awaitPoints(before.size() + 2);
    EXPECT_TRUE(std::ranges::equal(before, std::span(window.timeline().track()->chart->times).first(before.size())));
    EXPECT_EQ(document().captures().size(), 2) << "the first look and the live one";
    EXPECT_EQ(document().histories().size(), 1);
}

TEST_F(Documents, LiveDuringATraceKeepsItsPanelAndGoesOnAfterIt) {
    launchTrace();
    click(onTimeline(0));
    press(Qt::Key_L, Qt::ControlModifier);
    awaitPoints(pointCount() + 1);
    EXPECT_TRUE(eventually([&] { return window.timeline().pointOf(viewState().activeId()) == pointCount() - 1; }));
    EXPECT_TRUE(hasTracePanel());

    clickButton("Stop tracing");
    EXPECT_TRUE(eventually([&] { return document().find(document().shown().back())->live; }));
    clickButton("Stop Live");
    EXPECT_GT(pointCount(), loadAll(running).size());
    click(onTimeline(0));
    EXPECT_TRUE(hasTracePanel());
}

TEST_F(Documents, QuittingOrOpeningAnotherDuringATraceAsksFirst) {
    launchTrace();
    answerDialogs({answer("Cancel")});
    press(Qt::Key_Q, Qt::ControlModifier);
    EXPECT_THAT(std::exchange(asked, ""), HasSubstr("tail is being traced"));
    answerDialogs({answer("Cancel")});
    open({listing});
    EXPECT_THAT(asked, HasSubstr("tail is being traced"));
    EXPECT_EQ(document().captures().size(), 1);
    awaitPoints(pointCount() + 1);

    answerDialogs({answer("Save"), chooseFile(saved)});
    press(Qt::Key_Q, Qt::ControlModifier);
    ASSERT_TRUE(eventually([&] { return !window.isVisible(); }));
    EXPECT_EQ(loadAll(saved).back().title, "stopped");
    EXPECT_EQ(loadAll(saved).size(), loadAll(running).size());
}

TEST_F(Documents, AnUnsavedHistoryIsAskedAboutAndItsSpoolGoesOnlyWhenDiscarded) {
    startLive();
    answerDialogs({answer("Cancel")});
    press(Qt::Key_Q, Qt::ControlModifier);
    EXPECT_THAT(std::exchange(asked, ""),
                testing::ContainsRegex("The timeline of .*, with [0-9]+ captures, is not saved"));
    open({scratch.write("bad", "neither a dump nor a listing")});
    EXPECT_TRUE(window.live().isRunning()) << "nothing is given up for a file that does not open";

    answerDialogs({answer("Discard")});
    open({listing});
    EXPECT_THAT(asked, HasSubstr("is not saved"));
    EXPECT_FALSE(window.live().isRunning());
    EXPECT_NE(viewState().activeCapture()->process().pid, target.pid());
    EXPECT_TRUE(eventually([&] { return spools().isEmpty(); }));
}

TEST_F(Documents, RemovingTheLastCaptureOfAnUnsavedHistoryAsksFirst) {
    startLive();
    clickButton("Stop Live");
    document().remove(document().captures().front().id);
    answerDialogs({answer("Cancel")});
    press(Qt::Key_W, Qt::ControlModifier);
    EXPECT_THAT(asked, HasSubstr("The timeline of"));
    EXPECT_GE(pointCount(), 3);
}

TEST_F(Documents, LiveIsOfferedAgainAfterACrash) {
    // A recorder's file stands in for a window's spool: they are alike, and a recorder can be killed.
    std::filesystem::create_directories(dataFolder.path("fragscope/unsaved"));
    const std::string spool = dataFolder.path("fragscope/unsaved/live-1.fragscope");
    ChildProcess crashing(
        {productPath("fragscope-cli"), "record", std::to_string(target.pid()), "-o", spool, "--every", "20ms"});
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(spool) && loadAll(spool).size() >= 5; }));
    window.recovery().lookForAbandoned();
    settle();
    EXPECT_EQ(banners(), "") << "it is still being written";

    crashing.kill();
    crashing.finish();
    window.recovery().lookForAbandoned();
    settle();
    const std::size_t count = loadAll(spool).size();
    EXPECT_THAT(banners(), HasSubstr(fmt::format("({}): {} captures", target.pid(), count)));
    clickButton("Open");
    EXPECT_EQ(pointCount(), count);
    EXPECT_EQ(banners(), "");
    EXPECT_TRUE(window.isWindowModified());
    saveAs(saved);
    press(Qt::Key_W, Qt::ControlModifier);
    EXPECT_EQ(loadAll(saved).size(), count);
    EXPECT_TRUE(eventually([&] { return spools().isEmpty(); }));
}

TEST_F(Documents, AWindowThatEndsUnaskedLeavesItsSpoolUntilThatIsDiscarded) {
    {
        gui::MainWindow other({}, MapView::Renderer::Painter);
        other.capturer().open({std::to_string(target.pid())});
        settle();
        other.live().start(gui::Placement::Forward);
        settle();
    }
    for (const char* const button : {"Dismiss", "Discard"}) {
        settle();
        EXPECT_TRUE(eventually([&] { return !spools().isEmpty() && spools().filter(".lock").isEmpty(); }));
        window.recovery().lookForAbandoned();
        settle();
        clickButton(button);
    }
    EXPECT_TRUE(eventually([&] { return spools().isEmpty(); }));
}

TEST_F(Documents, ALargeSpoolKeepsEveryLayoutAndFewerAndFewerPages) {
    gui::Spool spool(256 * kibibyte);
    const CapturePtr capture = target.scan(Detail::Pages);
    std::size_t whole = 0;
    for (int i = 0; i < 64; ++i) {
        whole += valueOf(spool.append(capture, {})).isWhole ? 1 : 0;
    }
    const std::vector<TitledCapture> kept = loadAll(toUtf8(spool.path()));
    ASSERT_EQ(kept.size(), 64);
    EXPECT_LT(whole, 32);
    EXPECT_EQ(std::ranges::count(kept, Detail::Pages, [](const TitledCapture& one) { return one.capture->detail(); }),
              whole);
    EXPECT_EQ(summarize(*kept.back().capture).figures, summarize(*capture).figures);
}

TEST_F(Documents, LiveSaysSoAndGoesOnWhenItCannotSpool) {
    dataFolder.write("fragscope", "a file in the folder's place");
    open(target);
    press(Qt::Key_L, Qt::ControlModifier);
    EXPECT_THAT(banners(), HasSubstr("no longer adds to the timeline"));
    const Range block = target.map(mebibyte);
    EXPECT_TRUE(eventually([&] { return regionAt(*viewState().activeCapture(), block.start).isUsed(); }));
}

TEST_F(Documents, ABannerIsThereOnlyWhileItsCaptureIsShown) {
    save(saved, {{manyRegions(10)}});
    open({FRAGSCOPE_TEST_SOURCE_DIR "/import/samples/hs_err-windows.txt"});
    const gui::CaptureId warned = viewState().activeId();
    const std::string warning = banners();
    ASSERT_NE(warning, "");
    open({saved});
    const gui::CaptureId sound = viewState().activeId();
    EXPECT_EQ(banners(), "");

    document().show({warned});
    settle();
    EXPECT_EQ(banners(), warning);
    document().show({sound, warned});
    settle();
    EXPECT_THAT(banners(), testing::StartsWith("B: "));
    while (!banners().empty()) {
        clickButton("Dismiss");
    }
    document().show({warned});
    settle();
    EXPECT_EQ(banners(), "");
}

TEST_F(Documents, AnExitIsToldOnlyOverItsOwnProcess) {
    save(saved, {{manyRegions(10)}});
    open({saved});
    open(target);
    target.kill();
    press(Qt::Key_F5);
    EXPECT_THAT(banners(), HasSubstr("has exited"));
    document().show({document().captures().front().id});
    settle();
    EXPECT_EQ(banners(), "");
}

TEST_F(Documents, ArgumentsAreSavedOnlyWhenAskedForOrAlreadyInThatFile) {
    ChildProcess secretive({"sh", "-c", "echo; read line", "--password=hunter2"});
    secretive.readLine();
    open({std::to_string(secretive.pid())});
    press(Qt::Key_L, Qt::ControlModifier);
    clickButton("Stop Live");
    for (int again = 0; again < 2; ++again) {
        saveAs(saved);
        EXPECT_THAT(readFile(saved), Not(HasSubstr("hunter2")));
    }
    window.commands().saveArguments->trigger();
    saveAs(saved);
    window.commands().saveArguments->trigger();
    saveAs(saved);
    EXPECT_THAT(loadAll(saved).back().capture->process().commandLine, HasSubstr("hunter2"));
    saveAs(running);
    EXPECT_THAT(readFile(running), Not(HasSubstr("hunter2")));
}

} // namespace
} // namespace fragscope::test
