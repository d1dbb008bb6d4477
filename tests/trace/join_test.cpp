#include "tests/trace/joined_run.h"

namespace fragscope::test {
namespace {

using testing::HasSubstr;

using Joining = AtEachWidth;
INSTANTIATE_TEST_SUITE_P(Bits, Joining, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(Joining, SeesTheCallsOfARunningProgramAndItsEnd) {
    ChildProcess program({target(), "waits"});
    program.readLine();
    program.readLine();
    JoinedRun run(program.pid(), {"--heap"});
    program.write("\n");
    EXPECT_EQ(program.finish().status, 7);
    const Outcome outcome = run.tracer().finish();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const Json events = json({"events", run.file()});
    EXPECT_GE(events.at("event_count"), 400'000);
    EXPECT_EQ(events.at("lost"), 0);
    EXPECT_EQ(json({"query", run.file(), "SELECT title FROM captures"}).at("rows").back().at("title"), "exit");
}

TEST_P(Joining, CanBeRepeatedAfterTheTimeIsUpOrTheTracerIsKilled) {
    const Scratch scratch;
    ChildProcess program({target(), "waits"});
    program.readLine();
    program.readLine();
    EXPECT_THAT(traceFor(program.pid(), "10ms", scratch.path("first")).err, HasSubstr("still running"));
    {
        JoinedRun killed(program.pid(), {"--heap"});
        EXPECT_THAT(traceFor(program.pid(), "10ms", scratch.path("second")).err, HasSubstr("another fragscope"));
        killed.tracer().kill();
        program.write("\n");
        EXPECT_THAT(program.readLine(), testing::StartsWith("round 0 1"));
    }
    JoinedRun last(program.pid(), {"--heap"});
    program.write("\n");
    EXPECT_EQ(program.finish().status, 7);
    last.tracer().finish();
    EXPECT_NEAR(json({"events", last.file()}).at("event_count").get<double>(), 400'000, 500);
}

TEST_P(Joining, FollowsAChildOrSaysThatItDidNot) {
    const Words command{target(), "starts", target(), "names"};
    EXPECT_THAT(TracedRun({}, command).outcome().err, HasSubstr("1 child process was not traced"));

    const TracedRun run({"--heap", "--children"}, command);
    EXPECT_THAT(run.outcome().err, testing::AllOf(HasSubstr("of 2 processes"), testing::Not(HasSubstr("not traced"))));
    const Json blocks = json({"heap", run.file(), "--blocks", "--process", std::to_string(run.said("child").size)});
    expectMadeBy(rowAt(blocks.at("blocks"), run.said("member").address), run.said("member"), "scenario::Level::load");
}

TEST(JoiningAlone, ComplainsOfWhatItCannotDo) {
    const Scratch scratch;
    const std::string file = scratch.path("trace");
    EXPECT_THAT(complaint({"trace", "-o", file, "--pid", "1", "--", "true"}), HasSubstr("two things"));
    EXPECT_THAT(complaint({"trace", "-o", file, "--pid", "java"}), HasSubstr("not a pid"));
    EXPECT_THAT(complaint({"trace", "-o", file, "--pid", "4000000", "--low-frag"}), HasSubstr("--low-frag"));
    EXPECT_EQ(scratch.fileCount(), 0);
}

} // namespace
} // namespace fragscope::test
