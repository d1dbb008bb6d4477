#include "engine/analysis/usage/history.h"
#include "engine/monitor/metrics.h"
#include "engine/monitor/recorder.h"
#include "tests/monitor/support.h"
#include "tests/support/layouts.h"
#include "tests/support/property.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

class Recordings : public testing::Test {
protected:
    void append(Bytes size) {
        const CapturePtr capture = fromMaps(anonymous(mebibyte, size));
        valueOf(writer.append({.processes = {{keyOf(capture->process())}}}, std::array{TitledCapture{capture}}));
    }
    Source open() { return valueOf(openSource(path, {}, progress)); }

    Scratch scratch;
    std::string path = scratch.path("recording é");
    RecordingWriter writer = recordingAt(path);
    Progress progress;
};

RC_GTEST_PROP(RecordedSamples, AreReadBackAsTheyWereWritten, ()) {
    std::vector<Sample> samples(anyBetween(1, 12));
    for (Sample& sample : samples) {
        sample = {
            static_cast<Timestamp>(anyBetween(0, 9)), anyBetween(0, 1) == 0 ? "one" : "other", {{anyBetween(0, 2)}}};
        for (Pid pid = 1; pid <= 3; ++pid) {
            if (anyBetween(0, 2) > 0) {
                sample.processes.push_back({{pid, anyBetween(0, 1), "name"}, {{anyBetween(0, 1)}}});
            }
        }
    }
    const Scratch scratch;
    RecordingWriter writer = recordingAt(scratch.path("file"));
    for (const Sample& sample : samples) {
        valueOf(writer.append(sample));
    }
    valueOf(writer.finish());
    RC_ASSERT(samplesIn(scratch.path("file")) == samples);
}

TEST_F(Recordings, CanBeReadAndFollowedWhileTheyGrow) {
    append(mebibyte);
    const Source source = open();
    EXPECT_THAT(source.doubtAboutItsEnd(), HasSubstr("still being written"));
    append(2 * mebibyte);
    valueOf(source.samples()->readNew([](const Sample&) {}, progress));
    const CaptureEntry added = valueOf(source.file->entryNumbered(2));
    EXPECT_EQ(summarize(*valueOf(source.file->load(added, progress))).figures.used, 2 * mebibyte);

    valueOf(writer.finish());
    EXPECT_FALSE(source.file->entryNumbered(3));
    EXPECT_TRUE(source.file->isFinished());
    // The reader kept the recording from becoming a single file, but the main file is complete by itself.
    EXPECT_EQ(json({"summary", "-"}, readFile(path)).at("capture_count"), 2);
}

TEST_F(Recordings, ReplaceAnOldFileOnlyAtTheFirstRoundAndEndAsOneFile) {
    const Scratch folder;
    const std::string old = folder.path("old é");
    save(old, {{manyRegions(3), "precious"}});
    folder.write("old é-wal", "stale");
    valueOf(recordingAt(old).finish());
    EXPECT_EQ(loadAll(old).at(0).title, "precious");
    {
        RecordingWriter next = recordingAt(old);
        valueOf(next.append({}, std::array{TitledCapture{manyRegions(3)}}));
        valueOf(next.finish());
    }
    EXPECT_EQ(folder.fileCount(), 1);
    EXPECT_EQ(valueOf(openSource(old, {}, progress)).doubtAboutItsEnd(), "");
    EXPECT_THAT(complaint({"capture", old, "-o", old}), HasSubstr("would lose the rest"));
}

TEST_F(Recordings, OfFiguresAloneSayHowToUseThem) {
    valueOf(writer.append(Sample()));
    valueOf(writer.finish());
    EXPECT_THAT(complaint({"summary", path}), HasSubstr("fragscope-cli export"));
}

TEST(ThinnedHistory, KeepsItsEndsAndEvenSpacingInBoundedRoom) {
    ThinnedHistory<int> history;
    for (int i = 0; i < 1000; ++i) {
        history.add(i, 16);
        ASSERT_LE(history.items().size(), 18);
        ASSERT_EQ(history.items().back(), i);
    }
    const std::vector<int>& items = history.items();
    ASSERT_GE(items.size(), 8);
    for (std::size_t i = 0; i + 1 < items.size(); ++i) {
        EXPECT_EQ(items[i], items[1] * static_cast<int>(i));
    }
}

TEST(Durations, AreReadWithAUnitAndWrittenRoundly) {
    EXPECT_EQ(valueOf(parseDuration("250ms")), Duration(250));
    EXPECT_EQ(valueOf(parseDuration(" 1.5 H ")), Duration(5'400'000));
    for (const char* const text : {"", "5", "s", "1,5s", "0s", "-1s", "nan s", "9999999h"}) {
        EXPECT_FALSE(parseDuration(text)) << text;
    }
    EXPECT_EQ(formatDuration(Duration(1540)), "1.5 s");
    EXPECT_EQ(formatDuration(std::chrono::hours(73)), "3 days");
}

TEST(Recorder, BacksOffOnlyPastAQuarterOfTheInterval) {
    EXPECT_EQ(backedOff(Duration(1000), Duration(250)), Duration(1000));
    EXPECT_EQ(backedOff(Duration(1000), Duration(500)), Duration(2000));
}

TEST(Metrics, KeepANameInsideItsLabel) {
    const auto expectLabel = [](const std::string& name, const std::string& label) {
        EXPECT_THAT(metricsOf({.processes = {{{7, 0, name}, {{4096}}}}}),
                    HasSubstr("\nfragscope_virtual_bytes{name=\"" + label + "\",pid=\"7\"} 4096\n"));
    };
    expectLabel("Web Content (é).exe", "Web Content (é).exe");
    expectLabel("a\"} 1\nb\\\xff", "a\\\"} 1\\\\nb\\\\\ufffd");
    expectLabel("\x1b[2J\r\t\x7f\u009b\u2028", R"(\\x1b[2J\\x0d\\x09\\x7f\\x9b\\u2028)");
}

} // namespace
} // namespace fragscope::test
