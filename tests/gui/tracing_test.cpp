#include "app/gui/trace/flame_view.h"
#include "engine/analysis/traces/makers.h"
#include "engine/os/files.h"
#include "engine/trace/tracer.h"
#include "tests/gui/window_fixture.h"

#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabBar>
#include <QToolButton>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

class Tracing : public WindowFixture {
protected:
    /// Opens its last capture.
    void openTraceOf(const std::string& shape) {
        const TracePlan plan{.launch = {.command = {productPath("fragscope-demo"), shape, "--every", "1ms", "--exit"},
                                        .streams = Subprocess::Streams::Aside},
                             .options = {.heap = true},
                             .output = {pathFromUtf8(file)}};
        open({file + '@' + std::to_string(valueOf(trace(plan, Progress())).captureCount)});
    }
    void openTraceOfAPeak() {
        const TracePlan plan{
            .launch = {.command = {FRAGSCOPE_TARGET_DIR "/joined64", "peak"}, .streams = Subprocess::Streams::Aside},
            .options = {.heap = true},
            .output = {pathFromUtf8(file)}};
        valueOf(trace(plan, Progress()));
        open({file});
    }
    void launch(const std::string& command) {
        answerDialogs({[this, command](QDialog& dialog) {
            const QList<QLineEdit*> lines = dialog.findChildren<QLineEdit*>();
            lines.front()->setText(QString::fromStdString(command));
            lines.back()->setText(QString::fromStdString(file));
            pressButton("Launch")(dialog);
        }});
        press(Qt::Key_T, Qt::ControlModifier);
    }
    void showPage(const QString& name) {
        click(visible<QToolButton>([&](const QToolButton& button) { return button.text().startsWith(name); }));
    }
    const gui::Scene::Side& side() { return viewState().scene()->sides.at(0); }
    bool showsCapture(std::string_view title) {
        return !document().captures().empty() && document().find(viewState().activeId())->title == title;
    }

    std::string file = scratch.path("trace.fragscope");
};

TEST_F(Tracing, LaunchesAProgramAndNamesWhoMadeABlock) {
    launch('"' + productPath("fragscope-demo") + "\" failed-request --every 100ms --exit");
    ASSERT_TRUE(eventually(
        [&] { return banners().find("exited with status 0") != std::string::npos && showsCapture("exit"); }));
    settle();
    const auto* const tabs = window.findChild<QTabBar*>();
    EXPECT_EQ(tabs->tabText(tabs->currentIndex()), "Trace");
    EXPECT_LE(tabs->sizeHint().width(), tabs->width()) << "every tab is in view at 1280 by 720";

    const auto mapping = std::ranges::find(side().traced->mappings, Call::Mmap, &TracedMapping::call);
    moveTo(pointOf(mapping->range.start));
    EXPECT_THAT(tooltip(),
                testing::ContainsRegex("Mapped by .*tryReservePageAt \\(system_linux.cpp:[0-9]+\\), with mmap"));
    click(pointOf(mapping->range.start));
    EXPECT_THAT(cellText(table("Stack"), 1, "frame"), HasSubstr("initAudio"));
}

TEST_F(Tracing, TakesAnEnvironmentShowsTheOutputAndRemembersTheChoices) {
    const auto field = [](const QDialog& dialog, const QString& name) {
        const QList<QLineEdit*> lines = dialog.findChildren<QLineEdit*>();
        return *std::ranges::find(lines, name, &QWidget::accessibleName);
    };
    answerDialogs({[&](QDialog& dialog) {
        field(dialog, "Command")->setText("sh -c 'echo $GREETING; printf oops >&2'");
        field(dialog, "Environment")->setText("GREETING=\"<b>hello there\"");
        field(dialog, "Store in")->setText(QString::fromStdString(file));
        dialog.findChild<QComboBox*>()->setCurrentIndex(2);
        pressButton("Launch")(dialog);
    }});
    press(Qt::Key_T, Qt::ControlModifier);
    ASSERT_TRUE(eventually([&] { return banners().find("exited with status 0") != std::string::npos; }));
    settle();
    EXPECT_EQ(visible<QPlainTextEdit>([](const QWidget&) { return true; }).toPlainText(), "<b>hello there\noops");
    answerDialogs({[&](QDialog& dialog) {
        EXPECT_TRUE(field(dialog, "Environment")->text().startsWith("GREETING"));
        EXPECT_EQ(dialog.findChild<QComboBox*>()->currentIndex(), 2);
        dialog.reject();
    }});
    press(Qt::Key_T, Qt::ControlModifier);
}

TEST_F(Tracing, AFrameShowsItsSourceAndOpensTheEditor) {
    openTraceOf("heap-pinned");
    showPage("Pins");
    click(pointOf(table("Pins"), 0));
    gui::TableView& stack = table("Stack");
    int row = 0;
    while (row + 1 < stack.rows().rowCount() &&
           cellText(stack, row, "frame").find("::rememberSession") == std::string::npos) {
        ++row;
    }
    stack.scrollToPosition(row);
    click(pointOf(stack, row));
    EXPECT_TRUE(visible<QPlainTextEdit>([](const QWidget&) { return true; })
                    .toPlainText()
                    .contains("25      cache.kept.emplace_back"));
    answerDialogs({[&](QDialog& dialog) {
        dialog.findChild<QLineEdit*>()->setText(QString::fromStdString("cp {file} " + scratch.path("line{line}")));
        pressButton("Use it")(dialog);
    }});
    clickButton("Open in editor");
    EXPECT_TRUE(eventually([&] { return std::filesystem::exists(scratch.path("line25")); }));
}

TEST_F(Tracing, StopsAndLeavesTheProgramRunning) {
    launch("sleep 3");
    ASSERT_TRUE(eventually([&] { return viewState().scene() != nullptr; }));
    clickButton("Dismiss");
    EXPECT_EQ(banners(), "");
    clickButton("Stop tracing");
    EXPECT_TRUE(eventually([&] { return banners().find("sleep goes on untraced") != std::string::npos; }));
    EXPECT_NO_THROW(scanned(side().capture->process().pid.value_or(0)));
}

TEST_F(Tracing, SaysWhyAProgramDoesNotStart) {
    launch("no-such-program");
    EXPECT_TRUE(eventually([&] {
        return banners().find("no-such-program") != std::string::npos && banners().find("Tracing") == std::string::npos;
    }));
}

TEST_F(Tracing, AFailureLeadsToTheMapAtThatInstant) {
    openTraceOf("failed-request");
    showPage("Failures (1)");
    EXPECT_THAT(cellText(table("Failures"), 0, "site"), HasSubstr("loadLevel"));
    doubleClick(pointOf(table("Failures"), 0));
    EXPECT_TRUE(eventually([&] { return showsCapture("failed malloc"); }));
    EXPECT_EQ(side().explanation->findings.at(0).id, FindingId::FailedRequest);
}

TEST_F(Tracing, ZoomingIntoAHeapShowsItsBlocksAndHoles) {
    openTraceOf("heap-pinned");
    showPage("Pins");
    EXPECT_THAT(label("traceHeading"), HasSubstr("is in use in"));
    EXPECT_THAT(cellText(table("Pins"), 0, "site"), HasSubstr("rememberSession"));
    doubleClick(pointOf(table("Pins"), 0));
    const Range block = side().tracedHeap()->pins.at(0).block.range();
    viewState().select({});
    moveTo(pointOf(block.start + 512));
    EXPECT_THAT(tooltip(), testing::AllOf(HasSubstr("A live block of 1 KiB"), HasSubstr("rememberSession")));
    moveTo(pointOf(block.start - 128));
    EXPECT_THAT(tooltip(), HasSubstr("A hole of 99"));
    moveTo({5, 5});
    EXPECT_NE(colourOnScreen(pointOf(block.start + 512)), colourOnScreen(pointOf(block.start - 128)));
}

TEST_F(Tracing, AsksBeforeItJoinsTheOpenProcess) {
    ChildProcess server({FRAGSCOPE_TARGET_DIR "/joined64", "obeys"});
    server.readLine();
    server.readLine();
    open({std::to_string(server.pid())});
    const auto isHooked = [&] {
        return runProgram({"grep", "-q", "fragscope-hook", "/proc/" + std::to_string(server.pid()) + "/maps"}).status ==
               0;
    };
    answerDialogs({pressButton("Cancel")});
    clickButton("Trace…");
    EXPECT_FALSE(isHooked());

    answerDialogs({[this](QDialog& dialog) {
        dialog.findChildren<QLineEdit*>().back()->setText(QString::fromStdString(file));
        pressButton("Trace")(dialog);
    }});
    clickButton("Trace…");
    ASSERT_TRUE(eventually([&] { return side().tracedHeap() != nullptr; }));
    settle();
    EXPECT_THAT(cellText(table("Live blocks"), 0, "site"), HasSubstr("older than the trace"));
    clickButton("Stop tracing");
    EXPECT_TRUE(eventually([&] { return banners().find("goes on untraced") != std::string::npos; }));
}

TEST_F(Tracing, OpensAtThePeakOnTheHeapAndLinksTheFlameGraphToTheMap) {
    openTraceOfAPeak();
    EXPECT_THAT(cellText(table("Live blocks"), 0, "site"), HasSubstr("grabMemory"));
    showPage("Flame graph");
    const auto& view = *window.findChild<gui::FlameView*>();
    const FlameGraph& graph = *view.graph();
    const auto node = static_cast<std::size_t>(
        std::ranges::find(graph.nodes, "loadLevel",
                          [&](const FlameGraph::Node& each) { return graph.names[each.name]; }) -
        graph.nodes.begin());
    click(view.mapTo(&window, view.boxOf(node).center().toPoint()));
    EXPECT_EQ(viewState().selection()->size(), 40'000 * 1000);
    EXPECT_FALSE(view.isFaded(node));

    // The one other block is the buffer of standard output.
    viewState().select(RangeSet({std::ranges::max(side().tracedHeap()->blocks, {}, &HeapBlock::size).range()}));
    settle();
    EXPECT_TRUE(view.isFaded(node));
    EXPECT_FALSE(view.isFaded(0));
}

TEST_F(Tracing, TwoMomentsShowWhatEachCallSiteGained) {
    openTraceOfAPeak();
    open({file + "@1", file + "@peak"});
    press(Qt::Key_9, Qt::ControlModifier);
    EXPECT_THAT(cellText(table("Gains"), 0, "site"), HasSubstr("grabMemory"));
    click(pointOf(table("Gains"), 0));
    EXPECT_EQ(viewState().selection()->size(), 40'000 * 1000);
}

TEST_F(Tracing, ThePanelIsThereOnlyForATrace) {
    open(target);
    EXPECT_FALSE(window.findChild<QTabBar*>()->isTabVisible(8));
}

/// One region that three calls made, which the kernel has merged.
class TracingMerged : public Tracing {
protected:
    void SetUp() override {
        const TracePlan plan{
            .launch = {.command = {FRAGSCOPE_TARGET_DIR "/merged-mappings"}, .streams = Subprocess::Streams::Aside},
            .output = {pathFromUtf8(file)}};
        valueOf(trace(plan, Progress()));
        open({file});
        press(Qt::Key_9, Qt::ControlModifier);
        for (const TracedMapping& mapping : side().traced->mappings) {
            if (mapping.range.size() >= 4 * mebibyte) {
                (mapping.call == Call::Mmap ? level : sound) = mapping.range;
            }
        }
        region = side().capture->regionHolding(level.start).range;
        ASSERT_TRUE(region.start < level.start && region.contains(sound));
        viewState().zoomTo(region);
        settle();
    }
    QPoint middleOf(Range range) const { return pointOf(range.start + range.size() / 2); }
    std::string stack() const {
        std::string frames;
        for (int i = 0; i < table("Stack").rows().rowCount(); ++i) {
            frames += cellText(table("Stack"), i, "frame");
        }
        return frames;
    }

    Range level;
    Range sound;
    Range region;
};

TEST_F(TracingMerged, AClickSelectsWhatTheTooltipNames) {
    for (const auto& [range, maker] : {std::pair(level, "mapLevel"), std::pair(sound, "allocateSound")}) {
        moveTo(middleOf(range));
        EXPECT_THAT(tooltip(), testing::AllOf(HasSubstr(maker), HasSubstr("MiB of the region")));
        click(middleOf(range));
        EXPECT_EQ(*viewState().selection(), RangeSet({range}));
        EXPECT_THAT(stack(), HasSubstr(maker));
    }
    const Range unseen{region.start, level.start};
    click(middleOf(unseen));
    EXPECT_EQ(*viewState().selection(), RangeSet({unseen}));
    EXPECT_EQ(stack(), "");
    EXPECT_THAT(label("stackNote"), HasSubstr("No traced call"));
}

TEST_F(TracingMerged, KeysAndDoubleClicksMeanTheSamePart) {
    click(middleOf(sound));
    moveTo(middleOf(level));
    press(Qt::Key_Space);
    EXPECT_EQ(*viewState().selection(), RangeSet({level}));
    EXPECT_THAT(stack(), HasSubstr("mapLevel"));
    doubleClick(middleOf(sound));
    EXPECT_TRUE(isInView(sound.start));
    EXPECT_FALSE(isInView(level.start + level.size() / 2));
}

TEST_F(TracingMerged, ASelectionOfSeveralMakersShowsNoOnesStack) {
    click(middleOf(level));
    click(middleOf(sound), Qt::ControlModifier);
    EXPECT_EQ(stack(), "");
    EXPECT_EQ(label("stackNote"), "The selection comes from 2 stacks.");
    click(middleOf(level), Qt::ControlModifier);
    EXPECT_THAT(stack(), HasSubstr("allocateSound"));

    // Select the region the way a search, or a row of another panel, does.
    viewState().select(RangeSet({region}));
    settle();
    EXPECT_EQ(stack(), "");
    EXPECT_THAT(label("stackNote"), testing::AllOf(HasSubstr("2 stacks"), HasSubstr("MiB of it is unattributed")));
    click(pointOf(table("Call sites"), 0));
    EXPECT_THAT(stack(), HasSubstr("mapLevel"));
    click(pointOf(table("Call sites"), 1), Qt::ControlModifier);
    EXPECT_EQ(stack(), "");
}

TEST_F(Tracing, TheBlocksOfAHeapKeepTheirOwnStacks) {
    openTraceOf("heap-pinned");
    const HeapBlock pin = side().tracedHeap()->pins.at(0).block;
    EXPECT_THAT(makersOf(*side().traced, RangeSet({pin.range()})).stacks, testing::ElementsAre(pin.stack));
    const Range heap = side().capture->regionHolding(pin.address).range;
    EXPECT_THAT(makersOf(*side().traced, RangeSet({{pin.address, heap.end}})).stacks,
                testing::Not(testing::Contains(pin.stack)));
}

} // namespace
} // namespace fragscope::test
