#include "tests/trace/traced_run.h"

#include <fmt/chrono.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

using TracedMappings = AtEachWidth;
INSTANTIATE_TEST_SUITE_P(Bits, TracedMappings, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(TracedMappings, NameTheCallThatMadeEach) {
    const std::string before = fmt::format("{:%FT%T}", fmt::gmtime(std::time(nullptr)));
    const TracedRun run({}, {target(), "mappings"});
    const Json events = run.events();
    const Json& mappings = events.at("mappings");
    EXPECT_EQ(run.outcome().status, 0);
    EXPECT_EQ(events.at("lost"), 0);

    const Json kept = rowAt(mappings, run.said("kept").address);
    expectMadeBy(kept, run.said("kept"), "scenario::mappings");
    EXPECT_EQ(kept.at("thread"), run.said("thread").size);
    EXPECT_GE(kept.at("time").get<std::string>(), before);
    const Json& frame = kept.at("stack").at(0);
    EXPECT_EQ(frame.at("function"), asNamed("scenario::mappings"));
    EXPECT_THAT(frame.at("module"), HasSubstr("traced" + std::to_string(GetParam())));
    EXPECT_THAT(frame.at("file"), HasSubstr("traced_"));
    EXPECT_EQ(frame.at("line"), run.said("kept").line);
    EXPECT_EQ(kept.at("stack").at(1).at("function"), "main");
    EXPECT_TRUE(rowAt(mappings, run.said("gone").address).empty());
#ifdef _WIN32
    expectMadeBy(rowAt(mappings, run.said("view").address), run.said("view"), "scenario::mappings");
    EXPECT_TRUE(rowAt(mappings, run.said("closed").address).empty());
#endif
}

TEST_P(TracedMappings, AreRankedBySiteWithTheRestUnattributed) {
    const TracedRun run({}, {target(), "mappings"});
    const Json sites = run.events().at("call_sites");
    Bytes total = 0;
    for (const Json& site : sites) {
        total += site.at("size").get<Bytes>();
    }
    EXPECT_EQ(total, json({"summary", run.file()}).at("used_bytes"));
    EXPECT_EQ(sites.back().at("site"), "unattributed");
    EXPECT_TRUE(std::is_sorted(sites.begin(), sites.end() - 1,
                               [](const Json& a, const Json& b) { return a.at("size") > b.at("size"); }));
}

TEST_P(TracedMappings, LieBetweenACaptureAtTheStartAndOneAtTheExit) {
    const TracedRun run({}, {target(), "mappings"});
    const Json titles = json({"query", run.file(), "SELECT title FROM captures"}).at("rows");
    EXPECT_EQ(titles.front().at("title"), "start");
    EXPECT_EQ(titles.back().at("title"), "exit");
    EXPECT_TRUE(rowAt(json({"events", run.file() + "@1"}).at("mappings"), run.said("kept").address).empty());

    const Json calls = json({"events", run.file(), "--calls"}).at("calls");
    const auto aboutGone = [gone = run.said("gone").address](const Json& call) {
        return addressIn(call.at("start")) == gone;
    };
    EXPECT_GE(std::ranges::count_if(calls, aboutGone), 2);
}

TEST_P(TracedMappings, ShowTheHooksOwnMemoryAsSuch) {
    const TracedRun run({"--heap"}, {target(), "mappings"});
    const Json rows = json({"query", run.file(), "SELECT size FROM memmap WHERE label LIKE 'fragscope%'"}).at("rows");
    ASSERT_EQ(rows.size(), 1);
    EXPECT_EQ(rows[0].at("size"), 4 * mebibyte + 64 * kibibyte + page);
}

TEST_P(TracedMappings, LeaveTheLastErrorAsItWouldBe) {
    const TracedRun run({"--all-stacks"}, {target(), "errors"});
    EXPECT_EQ(run.said("untouched").size, 1234);
    EXPECT_EQ(run.outcome().out, runProgram({target(), "errors"}).out);
    EXPECT_EQ(run.events().at("lost"), 0);
}

TEST(TraceCommand, SaysWhatIsWrongAndKeepsTheOldFile) {
    const Scratch scratch;
    const std::string earlier = readFile(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/3.fragscope");
    const std::string old = scratch.write("old.fragscope", earlier);
    EXPECT_THAT(complaint({"trace", "-o", old}), HasSubstr("Give a command after --"));
    EXPECT_THAT(complaint({"trace", "-o", old, "--", "no-such-program"}), HasSubstr("no-such-program"));
    EXPECT_EQ(readFile(old), earlier);
    EXPECT_THAT(
        complaint({"trace", "-o", scratch.path("missing/new.fragscope"), "--", targetPath("traced64"), "names"}),
        HasSubstr("missing"));
}

TEST(TraceCommand, ReportsSayWhatTheFileLacks) {
    const TracedRun run({}, {targetPath("traced64"), "names"});
    EXPECT_THAT(complaint({"heap", run.file()}), HasSubstr("--heap"));
    EXPECT_THAT(complaint({"events", FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/2.fragscope"}), HasSubstr("trace"));
}

} // namespace
} // namespace fragscope::test
