#include "engine/base/units.h"
#include "tests/support/cli.h"
#include "tests/support/demo.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

// The demo reproduces each real case, and the tests check what the command line says about it.
namespace fragscope::test {
namespace {

using testing::HasSubstr;

struct Case {
    /// Also the id of its finding.
    std::string shape;
    /// Which build of the demo.
    std::string suffix;
    /// What the text and advice must hold.
    Words words;
};

std::vector<Case> cases() {
#ifdef _WIN32
    // Wine reports much of a 32-bit process's free space as reserved, which hides the cases that turn on it.
    return {{"granularity-waste", "", {"of 4 KiB on average strand 60 KiB each", "1.14 GiB", "Pool"}},
            {"not-large-address-aware", "32-small", {"would add 2 GiB"}},
            {"space-exhausted", "32", {"not fragmentation"}},
            {"stack-leak", "", {"600 stacks have no live thread", "DeleteFiber"}}};
#else
    std::vector<Case> all{{"split-by-module", "32", {"libfragscope-demo-plugin32.so at 0x", "out of the way: 0x"}},
                          {"scattered-free", "32", {"GiB is free, but in", "repeats of 32 MiB"}},
                          {"space-exhausted", "32", {"not fragmentation", "reservations"}},
                          {"stack-leak", "32", {"stacks have no live thread", "1 live thread", "pthread_join"}},
                          {"stack-leak", "", {"600 stacks have no live thread"}},
                          {"malloc-arenas", "", {"32 arenas", "of free memory in RAM", "MALLOC_ARENA_MAX"}},
                          {"map-count", "", {"mappings that vm.max_map_count allows", "not fragmentation"}},
                          {"address-limit", "", {"(ulimit -v) of 2 GiB", "not RAM or fragmentation"}},
                          {"huge-page-bloat", "", {"holds only zeros", "advised MADV_HUGEPAGE"}}};
    std::erase_if(all, [](const Case& c) { return c.suffix == "32" && FRAGSCOPE_HAS_32_BIT == 0; });
    return all;
#endif
}

class DemoCase : public testing::TestWithParam<Case> {};

INSTANTIATE_TEST_SUITE_P(All, DemoCase, testing::ValuesIn(cases()), [](const auto& one) {
    std::string name = one.param.shape + one.param.suffix;
    std::ranges::replace(name, '-', '_');
    return name;
});

TEST_P(DemoCase, GetsItsFindingOnlyOnceItHasTakenShape) {
    const Case& wanted = GetParam();
    DemoProcess demo(wanted.suffix, {wanted.shape});
    const std::string pid = std::to_string(demo.pid());
    const Json fresh = json({"explain", pid}).at("findings");
    const bool isMisreported = scanned(demo.pid())->process().os == Os::Windows && !wanted.suffix.empty();
    EXPECT_TRUE(isMisreported || fresh.empty()) << fresh;

    demo.stepToTheEnd();
    if (wanted.shape == "huge-page-bloat" &&
        json({"query", pid, "SELECT sum(huge_bytes) AS n FROM memmap"}).at("rows")[0].at("n") < 100 * mebibyte) {
        GTEST_SKIP() << "the kernel gave too few transparent huge pages";
    }
    const Json findings = json({"explain", pid, "--check"}, {}, 1).at("findings");
    const Json finding = rowWhere(findings, "id", wanted.shape);
    ASSERT_FALSE(finding.empty()) << demo.said() << findings;
    for (const std::string& word : wanted.words) {
        EXPECT_THAT(finding.at("text").get<std::string>() + finding.at("advice").get<std::string>(), HasSubstr(word));
    }
    expectKeys(finding.at("ranges").at(0), {"start", "end"});
    EXPECT_EQ(cli({"explain", pid}).status, 0) << "without --check, a finding is no failure";
}

TEST(DemoFit, APageInEachSlotLeavesNoAlignedBlock) {
#ifdef _WIN32
    GTEST_SKIP() << "Wine reports much of a 32-bit process's free space as reserved";
#endif
    if (FRAGSCOPE_HAS_32_BIT == 0) {
        GTEST_SKIP() << "there is no 32-bit demo";
    }
    DemoProcess demo("32", {"alignment"});
    demo.stepToTheEnd();
    const std::string pid = std::to_string(demo.pid());
    EXPECT_EQ(json({"fit", pid, "4M"}).at("limit"), nullptr);
    const Json answer = json({"fit", pid, "4M", "--align", "4M"}, {}, 1);
    EXPECT_EQ(answer.at("limit"), "alignment");
    EXPECT_EQ(answer.at("in_the_way").size(), 1);
}

TEST(DemoFit, APageInsideAFixedRangeIsInTheWay) {
    DemoProcess demo("", {"window"});
    const Words question{"fit", std::to_string(demo.pid()), "256M", "--within", "0x40000000-0x50000000", "--reserve"};
    EXPECT_EQ(json(question).at("fits"), true);
    demo.stepToTheEnd();
    const Json answer = json(question, {}, 1);
    EXPECT_EQ(answer.at("limit"), "window");
    EXPECT_EQ(answer.at("largest_bytes"), 128 * mebibyte);
    EXPECT_EQ(answer.at("in_the_way").at(0).at("start"), "0x48000000");
    EXPECT_EQ(answer.at("in_the_way").at(0).at("end"), "0x48001000");
}

} // namespace
} // namespace fragscope::test
