#include "tests/trace/traced_run.h"

namespace fragscope::test {
namespace {

using testing::HasSubstr;

using FailedCalls = AtEachWidth;
INSTANTIATE_TEST_SUITE_P(Bits, FailedCalls, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(FailedCalls, EachTakeACaptureBeforeTheProgramGoesOn) {
#ifdef _WIN32
    const Words calls{"VirtualAlloc", "HeapAlloc", "MapViewOfFile"};
#else
    const Words calls{"mmap", "malloc", "brk", "pthread_create"};
#endif
    const TracedRun run({}, {target(), "failures"});
    const Json failures = run.events().at("failures");
    ASSERT_EQ(failures.size(), calls.size()) << failures;
    for (std::size_t i = 0; i < calls.size(); ++i) {
        EXPECT_EQ(failures[i].at("call"), calls[i]);
        EXPECT_EQ(failures[i].at("stack").at(0).at("function"), asNamed("scenario::failures"));
        EXPECT_EQ(failures[i].at("stack").at(0).at("line"), run.said(calls[i]).line);
    }
    EXPECT_EQ(failures[0].at("size"), run.said(calls[0]).size);
    EXPECT_EQ(failures[1].at("size"), run.said(calls[1]).size);

    const auto stateAfter = [&](const std::string& source) {
        return rowAt(json({"regions", source}).at("regions"), run.said("after").address).at("state");
    };
    EXPECT_EQ(stateAfter(fmt::format("{}@{}", run.file(), failures.back().at("capture").get<int>())), "free");
    EXPECT_NE(stateAfter(run.file()), "free");
}

TEST_P(FailedCalls, AreCapturedOnceForEachOfTwentyStacksAndAllCounted) {
    const TracedRun run({"--every", "1h"}, {target(), "fails-often"});
    const Json events = run.events();
    EXPECT_EQ(events.at("failure_count"), 5 + 24);
    ASSERT_EQ(events.at("failures").size(), 19) << "two of the stacks have one call site";
    EXPECT_EQ(events.at("failures")[0].at("count"), 5);
    EXPECT_EQ(json({"summary", run.file()}).at("capture_count"), 1 + 20 + 1);
    EXPECT_THAT(run.outcome().err, HasSubstr("6 more calls failed"));
}

TEST_P(FailedCalls, SayWhoMadeWhatIsInTheWay) {
#ifdef _WIN32
    if (GetParam() == 32) {
        GTEST_SKIP() << "Wine grants a 32-bit program addresses that it reports as reserved";
    }
#endif
    const std::string demo = productPath(GetParam() == 32 ? "fragscope-demo32" : "fragscope-demo");
    const TracedRun run({}, {demo, "failed-request", "--every", "1ms", "--exit"});
    const std::string text = rowWhere(run.events().at("failures"), "count", 1).at("text");
    EXPECT_THAT(text, testing::AllOf(HasSubstr("iB failed in "), HasSubstr("iB was free, the largest block "),
                                     HasSubstr("; in the way is 4 KiB mapped by ")));
    EXPECT_THAT(run.outcome().err, HasSubstr(text));
    EXPECT_THAT(cli({"explain", run.file()}).out, HasSubstr("failed in "));
}

} // namespace
} // namespace fragscope::test
