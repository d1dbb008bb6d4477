#include "tests/trace/traced_run.h"

#include <csignal>

namespace fragscope::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

using TracedProgram = AtEachWidth;
INSTANTIATE_TEST_SUITE_P(Bits, TracedProgram, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(TracedProgram, KeepsItsInputOutputAndExitStatus) {
    const TracedRun run({"--heap"}, {target(), "waits"}, "\n\n");
    EXPECT_EQ(run.outcome().status, 7);
    EXPECT_EQ(run.allSaid("round").size(), 3);
    const Json events = run.events();
    EXPECT_EQ(events.at("exit_status"), 7);
    EXPECT_EQ(events.at("lost"), 0);
    EXPECT_GE(events.at("event_count"), 800'000);
    EXPECT_LT(std::filesystem::file_size(run.file()), 8 * 800'000);
}

TEST_P(TracedProgram, ThrowsAndCatches) {
    const TracedRun run({"--all-stacks"}, {target(), "exceptions"});
    EXPECT_EQ(run.outcome().out, runProgram({target(), "exceptions"}).out);
    EXPECT_EQ(run.said("refused").size, 1);
    EXPECT_THAT(run.events().at("failures").at(0).at("site"),
                StartsWith(seesTheCallerOfNew() ? asNamed("scenario::exceptions") : "main"));
}

TEST_P(TracedProgram, LeavesAWholeTraceWhenItCrashes) {
    const TracedRun run({"--heap"}, {target(), "crash"});
#ifdef _WIN32
    EXPECT_EQ(run.outcome().status, runProgram({target(), "crash"}).status);
#else
    EXPECT_EQ(run.outcome().status, 128 + SIGILL);
#endif
    EXPECT_THAT(rowAt(run.blocks(), run.said("last").address).at("site"), StartsWith(asNamed("scenario::crash")));
    EXPECT_THAT(cli({"events", run.file()}).err, HasSubstr("no last capture"));
    EXPECT_THAT(run.outcome().err, HasSubstr("no last capture"));
}

TEST_P(TracedProgram, OutlivesFragscope) {
    const Scratch scratch;
    const std::string file = scratch.path("killed.fragscope");
    ChildProcess tracer({productPath("fragscope-cli"), "trace", "--heap", "-o", file, "--", target(), "waits"});
    tracer.readLine();
    EXPECT_THAT(tracer.readLine(), StartsWith("round 0 0"));
    tracer.kill();
    tracer.write("\n\n");
    EXPECT_THAT(tracer.readLine(), StartsWith("round 0 1"));
    EXPECT_THAT(tracer.readLine(), StartsWith("round 0 2"));
    tracer.finish();
    EXPECT_GE(json({"summary", file}).at("capture_count"), 1);
}

} // namespace
} // namespace fragscope::test
