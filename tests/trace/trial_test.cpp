#include "engine/analysis/traces/trial_verdict.h"
#include "tests/trace/traced_run.h"

namespace fragscope::test {
namespace {

using testing::HasSubstr;

Json trialOf(const std::string& shape) {
    const Outcome outcome =
        cli({"trial", "--json", "--", productPath("fragscope-demo"), shape, "--every", "1ms", "--exit"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(outcome.out);
}

TEST(Trial, MeasuresEachAllocatorThatIsInstalled) {
    const Json runs = trialOf("heap-pinned").at("runs");
    Words allocators;
    for (const Json& run : runs) {
        allocators.push_back(run.at("allocator"));
        EXPECT_GT(run.at("peak_resident_bytes"), 95 * mebibyte) << run;
        EXPECT_GT(run.at("smallest_largest_free_bytes"), 0);
        EXPECT_GT(run.at("seconds"), 0);
        EXPECT_EQ(run.at("exit_status"), 0);
    }
#ifdef _WIN32
    EXPECT_EQ(allocators, (Words{"default", "low-frag"}));
#else
    EXPECT_EQ(allocators, (Words{"default", "mmap-threshold", "trim-threshold", "one-arena", "periodic-trim",
                                 "low-frag", "jemalloc", "mimalloc", "tcmalloc"}));
#endif
    EXPECT_EQ(rowWhere(runs, "allocator", "low-frag").at("helps"), false);
}

#ifndef _WIN32
TEST(Trial, LowFragHelpsWhereRequestsJustMissTheHoles) {
    const Json trial = trialOf("near-sizes");
    const Json& runs = trial.at("runs");
    const Json lowFrag = rowWhere(runs, "allocator", "low-frag");
    EXPECT_LT(lowFrag.at("peak_address_space_bytes").get<double>(),
              0.65 * runs[0].at("peak_address_space_bytes").get<double>());
    EXPECT_EQ(lowFrag.at("helps"), true);
    EXPECT_THAT(trial.at("verdict"), HasSubstr("low-frag"));
}

TEST(Trial, FindsThatAFixedThresholdCuresAProgramAndItsLineDoesToo) {
    const Words command{targetPath("joined64"), "threshold"};
    const Json trial = Json::parse(cli({"trial", "--json", "--", command[0], command[1]}).out);
    EXPECT_EQ(trial.at("winner").get<std::string>(), "mmap-threshold");
    const auto residentWith = [&](const std::string& words) {
        return std::stoull(runProgram({"sh", "-c", words + R"( "$0" "$1" | sed -n 2p)", command[0], command[1]}).out);
    };
    EXPECT_LT(residentWith(trial.at("environment")), residentWith("") / 4);
    const Json trimming = rowWhere(trial.at("runs"), "allocator", "periodic-trim");
    EXPECT_EQ(trimming.at("helps"), true);
    EXPECT_LT(residentWith(trimming.at("environment")), residentWith("") / 4);
}

TEST(Trial, RefusesAProgramThatCannotBeHooked) {
    EXPECT_THAT(complaint({"trial", "--", targetPath("static-program")}), HasSubstr("linked statically"));
}
#endif

TEST(TrialVerdict, CountsOnlyAClearGainThatCostsNoMore) {
    const TrialRun baseline{"default", 0, 1000 * mebibyte, 500 * mebibyte, gibibyte};
    EXPECT_THAT(gainOf({"a", 0, 600 * mebibyte, 500 * mebibyte, gibibyte}, baseline),
                HasSubstr("40% less address space"));
    EXPECT_EQ(gainOf({"slight", 0, 950 * mebibyte, 500 * mebibyte, gibibyte}, baseline), "");
    EXPECT_EQ(gainOf({"failed", 1, 600 * mebibyte, 100 * mebibyte, gibibyte}, baseline), "");
    EXPECT_EQ(gainOf({"traded", 0, 600 * mebibyte, 600 * mebibyte, gibibyte}, baseline), "");
    EXPECT_THAT(verdictOf({{baseline, baseline}, {"jemalloc"}}),
                testing::AllOf(HasSubstr("Nothing"), HasSubstr("jemalloc")));
}

} // namespace
} // namespace fragscope::test
