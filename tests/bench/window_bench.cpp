#include "app/gui/common/theme.h"
#include "app/gui/shell/main_window.h"
#include "app/gui/tables/table_widget.h"
#include "render/view/map_frame.h"
#include "tests/bench/benchmarks.h"
#include "tests/support/captures.h"
#include "tests/support/scratch.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QHeaderView>
#include <QLineEdit>
#include <QScreen>
#include <QTabWidget>

#include <benchmark/benchmark.h>

#include <thread>

namespace fragscope::test {
namespace {

/// Whether the X server shows private memory down the middle of the map. Gaps make its colour paler, so only the hue
/// counts.
bool mapIsOnScreen() {
    const QImage line = QApplication::primaryScreen()->grabWindow(0, 400, 250, 1, 300).toImage();
    for (int y = 0; y < line.height(); ++y) {
        const QColor pixel = line.pixelColor(0, y);
        if (pixel.hsvSaturation() > 80 &&
            std::abs(pixel.hue() - toColor(Colours::light().of(Type::Private)).hue()) < 5) {
            return true;
        }
    }
    return false;
}

ChildProcess launch(const Scratch& settings, const std::string& source) {
    std::vector<std::string> words{
        "env", "XDG_CONFIG_HOME=" + settings.path(), productPath("fragscope"), "--theme", "light", source};
    std::erase(words, "");
    return ChildProcess(words);
}

void launchToFirstMap(benchmark::State& state) {
    const Scratch settings;
    const std::string pid = std::to_string(largeTarget());
    while (state.KeepRunning()) {
        while (mapIsOnScreen()) {
        }
        QElapsedTimer clock;
        clock.start();
        const ChildProcess program = launch(settings, pid);
        while (!mapIsOnScreen()) {
            if (clock.hasExpired(20'000)) {
                state.SkipWithError("no map appeared");
                return;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
        state.SetIterationTime(static_cast<double>(clock.nsecsElapsed()) / 1e9);
    }
}

double cpuMillisecondsOf(Pid pid) {
    double total = 0;
    for (const auto& thread : std::filesystem::directory_iterator(fmt::format("/proc/{}/task", pid))) {
        total += std::stod(readFile(thread.path() / "schedstat")) / 1e6;
    }
    return total;
}

void leaveAlone(benchmark::State& state, bool showsMap) {
    const Scratch settings;
    const ChildProcess program = launch(settings, showsMap ? std::to_string(largeTarget()) : "");
    std::this_thread::sleep_for(std::chrono::seconds(14));
    const double before = cpuMillisecondsOf(program.pid());
    while (state.KeepRunning()) {
        std::this_thread::sleep_for(std::chrono::seconds(5));
    }
    state.counters["cpu_ms"] = cpuMillisecondsOf(program.pid()) - before;
}

/// The UI thread's longest pause in handling events, from `action` until everything is done and drawn.
double longestStallOf(const std::function<void()>& action) {
    QElapsedTimer clock;
    qint64 longest = 0;
    int quietBeats = 0;
    QEventLoop loop;
    QTimer heartbeat;
    QObject::connect(&heartbeat, &QTimer::timeout, [&] {
        longest = std::max(longest, clock.restart());
        quietBeats = gui::Job::anyRunning() ? 0 : quietBeats + 1;
        quietBeats > 50 ? loop.quit() : void();
    });
    heartbeat.start(1);
    clock.start();
    action();
    loop.exec();
    return static_cast<double>(longest);
}

void workOnAMillionRegions(benchmark::State& state, MapView::Renderer renderer) {
    const Scratch scratch;
    save(scratch.path("a"), {{manyRegions(1'000'000)}});
    save(scratch.path("b"), {{manyRegions(900'000)}});
    gui::Theme::current().apply(ThemeChoice::Light);
    gui::MainWindow window({}, renderer);
    window.resize(1500, 900);
    longestStallOf([&] { window.show(); });
    auto& tabs = *window.findChild<QTabWidget*>();
    const auto table = [&]() -> gui::TableWidget& { return *tabs.currentWidget()->findChild<gui::TableWidget*>(); };
    while (state.KeepRunning()) {
        state.counters["1 load"] = longestStallOf([&] { window.capturer().open({scratch.path("a")}); });
        state.counters["2 list"] = longestStallOf([&] { tabs.setCurrentIndex(4); });
        state.counters["3 select"] = longestStallOf([&] { table().view().selectRow(5); });
        state.counters["4 sort"] = longestStallOf([&] { Q_EMIT table().view().horizontalHeader()->sectionClicked(2); });
        state.counters["5 filter"] = longestStallOf([&] { table().filterBox().setText("lib7"); });
        state.counters["6 unfilter"] = longestStallOf([&] { table().filterBox().clear(); });
        state.counters["7 diff"] =
            longestStallOf([&] { window.capturer().open({scratch.path("b")}, gui::Placement::Beside); });
        state.counters["8 close"] = longestStallOf([&] { window.document().remove(window.document().shown().back()); });
    }
}

} // namespace

void registerWindowBenchmarks() {
    benchmark::RegisterBenchmark("window/launch to first map", launchToFirstMap)
        ->Unit(benchmark::kMillisecond)
        ->UseManualTime()
        ->Iterations(8);
    for (auto* const once :
         {benchmark::RegisterBenchmark("window/stalls in ms, OpenGL", workOnAMillionRegions, MapView::Renderer::Best),
          benchmark::RegisterBenchmark("window/stalls in ms, QPainter", workOnAMillionRegions,
                                       MapView::Renderer::Painter),
          benchmark::RegisterBenchmark("window/idle map", leaveAlone, true),
          benchmark::RegisterBenchmark("window/idle picker", leaveAlone, false)}) {
        once->Unit(benchmark::kSecond)->UseRealTime()->Iterations(1);
    }
}

} // namespace fragscope::test
