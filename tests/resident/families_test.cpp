#include "tests/resident/answers.h"

#include <csignal>

namespace fragscope::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Family : public testing::Test {
protected:
    ShapedMemory parent{{"malloc 1 1"}};
    Address data = parent.ask("touch 200");
    std::array<Address, 2> workers{parent.ask("fork"), parent.ask("fork")};
    std::string worker = std::to_string(workers[0]);
    Scratch scratch;
};

TEST_F(Family, AnIdleWorkerHasTheKernelsFiguresAndLittleOfItsOwn) {
    const Json summary = json({"summary", worker});
    EXPECT_LT(summary.at("unique_bytes"), mebibyte);
    EXPECT_THAT(summary.at("text"), HasSubstr("in RAM is this process's alone. 201 MiB is still shared since a fork"));
    // The share of libraries changes as other processes come and go, so only this region is compared exactly.
    const Json region = rowWhere(json({"regions", worker}).at("regions"), "start", fmt::format("{:#x}", data));
    const std::string smaps = readFile(fmt::format("/proc/{}/smaps", worker));
    const std::string_view entry = std::string_view(smaps).substr(smaps.find(fmt::format("\n{:x}-", data)));
    EXPECT_EQ(region.at("proportional_bytes"), kibibytesAfter(entry, "Pss:").value_or(0));
    EXPECT_EQ(region.at("unique_bytes"), 0);
    EXPECT_EQ(region.at("swapped_bytes"), 0);
    EXPECT_NEAR(summary.at("proportional_bytes").get<double>(),
                static_cast<double>(kernelSays(workers[0], "smaps_rollup", "Pss:")), 300e3);
}

TEST_F(Family, ADiffShowsThePagesThatStoppedBeingShared) {
    const std::string before = scratch.path("before.fragscope");
    json({"capture", worker, "--detail", "pages", "-o", before});
    parent.tellWorker(0, "write-to 10 50");
    const Json diff = json({"diff", before, worker, "--pages"});
    EXPECT_THAT(diff.at("unshared_bytes").get<Bytes>(), isAbout(50));
    EXPECT_THAT(diff.at("unique_delta_bytes").get<Bytes>(), isAbout(50));
    EXPECT_EQ(
        rowWhere(diff.at("pages").at("unshared_runs"), "start", fmt::format("{:#x}", data + 10 * mebibyte)).at("size"),
        50 * mebibyte);
    EXPECT_THAT(cli({"diff", before, worker}).out, HasSubstr("MiB stopped being shared"));
}

TEST_F(Family, TheFindingSaysHowMuchEachWorkerHasCopiedAndWhere) {
    EXPECT_THAT(findingsOf(parent.source()), testing::IsEmpty());
    parent.tellWorker(0, "write-to 0 120");
    parent.tellWorker(1, "write-to 0 30");
    for (const std::string& source : {parent.source(), worker}) {
        const Json finding = rowWhere(json({"explain", source}).at("findings"), "id", "unshared-after-fork");
        EXPECT_THAT(finding.value("text", ""),
                    AllOf(HasSubstr("120 MiB in pid " + worker),
                          testing::ContainsRegex(fmt::format("30\\.[0-9] MiB in pid {}", workers[1]))));
        EXPECT_FALSE(rowWhere(finding.at("ranges"), "start", fmt::format("{:#x}", data)).empty());
    }
}

TEST_F(Family, WhatAWorkerAllocatesForItselfIsNoCopy) {
    parent.tellWorker(0, "touch 100");
    parent.tellWorker(1, "malloc 100 1");
    EXPECT_THAT(findingsOf(parent.source()), Not(Contains("unshared-after-fork")));
}

TEST_F(Family, TheTreeCountsASharedPageOnce) {
    parent.tellWorker(1, "fork");
    const Json tree = json({"tree", parent.source()});
    const Json& processes = tree.at("processes");
    ASSERT_EQ(processes.size(), 4);
    expectKeys(processes[0], {"pid", "parent_pid", "name", "resident_bytes", "proportional_bytes", "unique_bytes"});
    EXPECT_EQ(processes[1].at("parent_pid"), parent.pid());
    EXPECT_EQ(processes[3].at("parent_pid"), workers[1]);
    EXPECT_THAT(tree.at("proportional_bytes").get<Bytes>(), isAbout(203, 2 * mebibyte));
    EXPECT_GT(tree.at("resident_bytes"), 800 * mebibyte);
    EXPECT_THAT(cli({"tree", parent.source()}).out, HasSubstr("\n    memory-shapes"));
    EXPECT_EQ(json({"tree", worker}).at("processes").size(), 1);
}

TEST_F(Family, ARecordingFollowsChildrenAndExplainLooksAtEach) {
    const std::string file = scratch.path("family.fragscope");
    ChildProcess recorder(
        {productPath("fragscope-cli"), "record", parent.source(), "--children", "--every", "20ms", "-o", file});
    const auto waitUntil = [&](const std::function<bool(const Json&)>& holds) {
        for (Outcome tree{2}; tree.status != 0 || !holds(Json::parse(tree.out));) {
            tree = cli({"tree", file, "--json"});
        }
    };
    waitUntil([](const Json& tree) { return tree.at("process_count") == 3; });
    parent.tellWorker(0, "write-to 0 60");
    parent.tellWorker(0, "memfds 40");
    const Address late = parent.ask("fork");
    parent.tellWorker(1, "exit");
    waitUntil([&](const Json& tree) { return tree.at("processes").size() == 4 && tree.at("process_count") == 3; });
    // That round may have scanned some of the family before the changes.
    const auto captureCount = [&] {
        return json({"summary", file, "--process", worker}).at("capture_count").get<int>();
    };
    for (const int settled = captureCount() + 2; captureCount() < settled;) {
    }
    ::kill(static_cast<pid_t>(recorder.pid()), SIGINT);
    EXPECT_EQ(recorder.finish().status, 0);

    const Json tree = json({"tree", file});
    EXPECT_EQ(rowWhere(tree.at("processes"), "pid", late).at("running"), true);
    EXPECT_THAT(tree.at("proportional_bytes").get<Bytes>(), isAbout(263, 2 * mebibyte));
    const Json findings = json({"explain", file}).at("findings");
    EXPECT_EQ(rowWhere(findings, "id", "unmapped-shared-memory").at("pid"), workers[0]);
    EXPECT_EQ(std::ranges::count(findingsOf(file), "unshared-after-fork"), 1);
    EXPECT_EQ(rowWhere(findings, "id", "unshared-after-fork").at("pid"), parent.pid());
    EXPECT_THAT(json({"explain", file, "--process", std::to_string(late)}).at("findings"), testing::IsEmpty());
}

} // namespace
} // namespace fragscope::test
