#include "engine/base/units.h"
#include "tests/trace/traced_run.h"

#include <csignal>

namespace fragscope::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

using UnrulyProgram = AtEachWidth;
INSTANTIATE_TEST_SUITE_P(Bits, UnrulyProgram, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

#ifdef _WIN32

TEST_P(UnrulyProgram, IsTracedOnAfterThreadsAreKilledInTheHook) {
    // Take no capture during the run. Wine answers a scan on a thread of the target, and hangs if that one is killed.
    const TracedRun run({"--heap", "--every", "1h"}, {target(), "kills-threads"});
    const Json events = run.events();
    EXPECT_LE(events.at("lost"), run.said("killed").size);
    expectMadeBy(rowAt(run.blocks(), run.said("allocated").address), run.said("allocated"), "scenario::killsThreads");
}

#else

std::size_t countOfSize(const Json& rows, Bytes size) {
    return static_cast<std::size_t>(
        std::ranges::count(rows, Json(size), [](const Json& row) { return row.at("size"); }));
}

void expectTracedOn(const TracedRun& run, const Json& events) {
    EXPECT_EQ(run.outcome().status, 0);
    EXPECT_GE(events.at("event_count"), run.said("flooded").size);
    expectMadeBy(rowAt(events.at("mappings"), run.said("mapped").address), run.said("mapped"), "scenario::goOn");
}

TEST_P(UnrulyProgram, CountsTheMappingsThatItsTimerJumpsAwayFrom) {
    const TracedRun run({}, {target(), "jumps-on-a-timer"});
    const Json events = run.events();
    expectTracedOn(run, events);
    EXPECT_GE(events.at("event_count"), 2 * run.said("done").size + run.said("flooded").size);
    // A jump after munmap is recorded but before it runs also leaves a mapping, and loses no event.
    const Bytes lost = events.at("lost");
    EXPECT_GE(lost + countOfSize(events.at("mappings"), 3 * page), run.said("leaked").size * 3 / 4);
    EXPECT_LE(lost, run.said("left").size);
    EXPECT_THAT(run.outcome().err,
                HasSubstr(fmt::format("and lost {}.", formatCount(static_cast<std::int64_t>(lost)))));
}

TEST_P(UnrulyProgram, RunsOutOfPatienceThoughEachWaitIsLeft) {
    const Scratch scratch;
    const std::string file = scratch.path("stopped.fragscope");
    ChildProcess tracer({productPath("fragscope-cli"), "trace", "-o", file, "--", target(), "jumps-on-a-timer"});
    tracer.readLine();
    ::kill(static_cast<pid_t>(tracer.pid()), SIGSTOP);
    tracer.write("\n");
    while (!tracer.readLine().starts_with("ended")) {
    }
    ::kill(static_cast<pid_t>(tracer.pid()), SIGCONT);
    EXPECT_EQ(tracer.finish().status, 0);
    const Json events = json({"events", file});
    EXPECT_GE(events.at("lost").get<Bytes>() + events.at("event_count").get<Bytes>(), 160'000);
}

TEST_P(UnrulyProgram, IsNotTakenForReplacedWhenItJumpsOutOfAnExec) {
    const TracedRun run({}, {target(), "jumps-out-of-an-exec"});
    expectMadeBy(rowAt(run.events().at("mappings"), run.said("before").address), run.said("before"),
                 "scenario::jumpsOutOfAnExec");
    EXPECT_THAT(runProgram({target(), "jumps-out-of-an-exec"}).out,
                HasSubstr(fmt::format("next-descriptor 0 {} ", run.said("next-descriptor").size)));
}

TEST_P(UnrulyProgram, IsNotCancelledWhereItWouldNotBeUntraced) {
    const TracedRun run({}, {target(), "execs-while-cancelled"});
    EXPECT_EQ(run.outcome().status, 0);
    EXPECT_THAT(run.outcome().out, StartsWith("returned"));
}

TEST_P(UnrulyProgram, HasOnlyTheOuterOfTwoAllocatorCallsTraced) {
    const std::string allocator = targetPath(fmt::format("liblayered{}", GetParam()), ".so");
    const TracedRun run({"--heap"}, {"env", "LD_PRELOAD=" + allocator, target(), "heap"});
    expectMadeBy(rowAt(run.blocks(), run.said("calloc").address), run.said("calloc"), "scenario::heap");
    const TracedRun plain({"--heap"}, {"env", "LD_PRELOAD=", target(), "heap"});
    EXPECT_EQ(run.events().at("event_count"), plain.events().at("event_count"));
    EXPECT_EQ(run.events().at("lost"), 0);
}

#if defined(__x86_64__) || defined(__i386__)

/// The number of instructions between attempts. A trap is slow, so trying every instruction takes minutes.
std::string stride() {
    const char* const given = std::getenv("FRAGSCOPE_STRIDE");
    return given ? given : "11";
}

TEST_P(UnrulyProgram, MayLeaveACallAtAnyInstruction) {
    for (const char* const how : {"jump", "throw", "exit", "cancel"}) {
        SCOPED_TRACE(how);
        const TracedRun run({}, {target(), "leaves-everywhere", stride(), how});
        const Json events = run.events();
        expectTracedOn(run, events);
        const Bytes unrecorded = run.said("made").size - countOfSize(events.at("mappings"), 3 * page);
        EXPECT_GT(unrecorded, 10);
        EXPECT_GE(events.at("lost"), unrecorded);
        // A call that is abandoned just before it maps, or just after it is recorded, also counts as lost.
        EXPECT_LE(events.at("lost"), unrecorded * 5 / 4);
    }
}

TEST_P(UnrulyProgram, LosesNothingWhenACallIsHeldAtAnyInstruction) {
    for (const char* const who : {"handler", "thread"}) {
        SCOPED_TRACE(who);
        const TracedRun run({}, {target(), "is-held-everywhere", stride(), who});
        const Json events = run.events();
        const Bytes made = run.said("made").size;
        EXPECT_EQ(events.at("lost"), 0);
        EXPECT_EQ(countOfSize(events.at("mappings"), 3 * page), made);
        const Bytes interrupted = run.said("interrupted").size;
        const Bytes threads = std::string_view(who) == "thread" ? interrupted : 0;
        const Bytes expected = made + threads + interrupted * run.said("each").size;
        EXPECT_GE(events.at("event_count"), expected);
        EXPECT_LE(events.at("event_count"), expected + 10);
    }
}

TEST_P(UnrulyProgram, HasItsHeapTracedOnAfterItLeavesMalloc) {
    const TracedRun run({"--heap"}, {target(), "leaves-malloc", stride()});
    const Json events = run.events();
    expectTracedOn(run, events);
    expectMadeBy(rowAt(run.blocks(), run.said("allocated").address), run.said("allocated"), "scenario::goOn");
    EXPECT_GE(events.at("lost"), run.said("interrupted").size / 3);
    EXPECT_LE(events.at("lost"), run.said("interrupted").size);
}

TEST_P(UnrulyProgram, HasTheBlocksOfAHandlerTracedThatCutsIntoMalloc) {
    const TracedRun run({"--heap"}, {target(), "allocates-in-a-handler", stride()});
    const Json blocks = run.blocks();
    EXPECT_EQ(countOfSize(blocks, 444), run.said("interrupted").size);
    EXPECT_EQ(countOfSize(blocks, 333), run.said("interrupted").size + 2);
    EXPECT_EQ(run.events().at("lost"), 0);
}

#endif

TEST_P(UnrulyProgram, StartsWithTheSignalsThatFragscopeStartedWith) {
    const Scratch scratch;
    const std::string file = scratch.path("file");
    for (const char* const setting : {"default", "unusual"}) {
        const Words shell{target(), "sets-signals", setting};
        const auto signalsUnder = [&](const Words& launcher, const Words& end) {
            Words words = shell;
            words.insert(words.end(), launcher.begin(), launcher.end());
            words.insert(words.end(), end.begin(), end.end());
            const Outcome outcome = runProgram(words);
            return outcome.out + outcome.err;
        };
        const Words command{target(), "tells-signals"};
        const std::string plain = signalsUnder({}, command);
        ASSERT_THAT(plain, HasSubstr(std::string_view(setting) == "default" ? "SigIgn 0000000000000000"
                                                                            : "SigIgn 0000000101011000"));
        const std::string cli = productPath("fragscope-cli");
        EXPECT_THAT(signalsUnder({cli, "trace", "-o", file, "--"}, command), HasSubstr(plain));
        EXPECT_THAT(signalsUnder({cli, "record", "-o", file, "--"}, command), HasSubstr(plain));
        EXPECT_THAT(signalsUnder({cli, "trial", "--"}, command), HasSubstr(plain));
        EXPECT_THAT(signalsUnder({cli, "list", "--via"}, {fmt::format("'{}' tells-signals", target())}),
                    HasSubstr(plain.substr(0, plain.find('\n'))));
    }
}

#endif

} // namespace
} // namespace fragscope::test
