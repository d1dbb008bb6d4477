#include "tests/resident/answers.h"

namespace fragscope::test {
namespace {

using testing::HasSubstr;

class ResidentRecording : public testing::Test {
protected:
    /// Records a target that takes these steps, with a pause after each. Returns the source for its last step.
    std::string record(const Words& first, const std::function<std::string(int)>& stepAt, const Words& options = {},
                       int status = 0) {
        Words words{"record", "-o", file, "--every", "25ms"};
        words.insert(words.end(), options.begin(), options.end());
        words.insert(words.end(), {"--", ShapedMemory::program});
        words.insert(words.end(), first.begin(), first.end());
        for (int step = 0; step < 30; ++step) {
            words.insert(words.end(), {stepAt(step), "sleep 50"});
        }
        words.emplace_back("exit");
        const Outcome outcome = cli(words);
        EXPECT_EQ(outcome.status, status) << outcome.err;
        // The very last capture may have caught the target as it was exiting.
        return file + '@' + std::to_string(json({"summary", file}).at("capture_count").get<int>() - 1);
    }

    Scratch scratch;
    std::string file = scratch.path("recording.fragscope");
};

TEST_F(ResidentRecording, FindsGrowthInsideOneMappingWithNoOption) {
    const std::string end = record({"map 1000"}, [](int step) { return fmt::format("write-to {} 2", 2 * step); });
    EXPECT_THAT(textOfFinding(end, "growth"),
                testing::AllOf(HasSubstr("the growth is in private memory"), HasSubstr("not in a heap that was read")));
}

TEST_F(ResidentRecording, TellsBlocksInUseFromFreeMemory) {
    EXPECT_THAT(textOfFinding(record({}, [](int) { return "malloc 2 1"; }), "growth"),
                HasSubstr("mostly in use in malloc's blocks"));
    std::filesystem::remove(file);
    // Each step needs more than the holes of the step before can hold.
    const auto fragmenting = [](int step) { return fmt::format("malloc {} 400", 2 * step + 2); };
    EXPECT_THAT(textOfFinding(record({}, fragmenting), "growth"), HasSubstr("fragmentation and not a leak"));
}

TEST_F(ResidentRecording, ASawtoothIsNotGrowth) {
    const auto sawtooth = [](int step) {
        return step % 5 == 4 ? "drop 100" : fmt::format("write-to {} 10", step % 5 * 10);
    };
    EXPECT_EQ(textOfFinding(record({"map 100"}, sawtooth), "growth"), "");
}

TEST_F(ResidentRecording, AboveResidentTakesOneCaptureWithTheHeap) {
    record({}, [](int) { return "malloc 2 1"; }, {"--above-resident", "30M"}, 1);
    const Json rows =
        json({"query", file, "SELECT detail, resident_bytes FROM captures WHERE title = 'above-resident'"}).at("rows");
    ASSERT_EQ(rows.size(), 1);
    EXPECT_EQ(rows[0].at("detail"), "heap");
    EXPECT_GT(rows[0].at("resident_bytes"), 30 * mebibyte);
}

TEST_F(ResidentRecording, AboveResidentTakesAShare) {
    const ShapedMemory child;
    const auto statusWith = [&](const char* share) {
        return cli({"record", child.source(), "--for", "10ms", "-o", file, "--force", "--above-resident", share})
            .status;
    };
    EXPECT_EQ(statusWith("90%"), 0);
    EXPECT_EQ(statusWith("0.00001 %"), 1);
    for (const char* const wrong : {"0%", "101%", "%", "nan%", "9x%"}) {
        EXPECT_EQ(statusWith(wrong), 2) << wrong;
    }
}

TEST_F(ResidentRecording, ExportsTheFiguresToCsvSqlAndPrometheus) {
    const ShapedMemory child({"touch 40", "lazy 30", "memfds 5"});
    const std::string metrics = scratch.path("metrics.prom");
    ChildProcess recorder({productPath("fragscope-cli"), "record", child.source(), "--detail", "counters", "--every",
                           "20ms", "-o", file, "--metrics", metrics});
    while (!std::filesystem::exists(metrics) || cli({"export", file}).status != 0) {
    }
    const std::string lazy = json({"summary", child.source()}).at("lazily_freed_bytes").dump();
    EXPECT_THAT(readFile(metrics), testing::AllOf(HasSubstr(R"(part="lazily-freed"} )" + lazy),
                                                  HasSubstr("fragscope_proportional_bytes{")));
    EXPECT_THAT(cli({"export", file, "--figure", "unmapped-shared"}).out, HasSubstr(fmt::format(",{},", 5 * mebibyte)));
    EXPECT_THAT(cli({"export", file, "--long"}).out,
                testing::AllOf(HasSubstr("virtual_available_bytes,parent_pid,proportional_bytes"), HasSubstr(lazy)));
    EXPECT_EQ(
        json({"query", file, "SELECT max(lazily_freed_bytes) AS most FROM captures"}).at("rows")[0].at("most").dump(),
        lazy);
}

} // namespace
} // namespace fragscope::test
