#include "engine/os/files.h"
#include "tests/monitor/support.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Export : public testing::Test {
protected:
    std::string exported(const std::vector<Sample>& samples, Words options = {}) const {
        RecordingWriter writer = recordingAt(file);
        for (const Sample& sample : samples) {
            valueOf(writer.append(sample));
        }
        valueOf(writer.finish());
        options.insert(options.begin(), {"export", file});
        return cli(options).out;
    }

    Scratch scratch;
    std::string file = scratch.path("recording");
    ProcessSample first{{7, 1, "game"}, {{100, 10}}};
    /// The same pid, later.
    ProcessSample second{{7, 2, "game"}, {{200, 20}}};
};

TEST_F(Export, HasARowForEachTimeAndAColumnForEachProcess) {
    const std::vector<Sample> samples{{1500, "box", {{900, 800, 11}}, {first}},
                                      {2500, "box", {{900, 700, 22}}},
                                      {3500, "box", {{900, 600, 33}}, {second}}};
    EXPECT_EQ(exported(samples), "time,game (7),game (7) #2,total_bytes,available_bytes,load_percent\r\n"
                                 "1970-01-01 00:00:01.500,100,,900,800,11\r\n"
                                 "1970-01-01 00:00:02.500,,,900,700,22\r\n"
                                 "1970-01-01 00:00:03.500,,200,900,600,33\r\n");
    EXPECT_EQ(cellsOf(exported(samples, {"--figure", "resident"})).at(1).at(1), "10");
    const std::vector<Words> rows = cellsOf(exported(samples, {"--long"}));
    ASSERT_EQ(rows.size(), 3);
    EXPECT_THAT(std::span(rows[0]).first(7),
                ElementsAre("time", "host", "pid", "start_time", "name", "virtual_bytes", "resident_bytes"));
    EXPECT_THAT(std::span(rows[2]).subspan(1, 6), ElementsAre("box", "7", "2", "game", "200", "20"));
}

TEST_F(Export, KeepsMachinesApartAndNamesInert) {
    first.key.name = "=1+1";
    EXPECT_THAT(cellsOf(exported({{0, "@a", {{900}}, {first}}, {1, "b", {{500}}, {second}}})),
                ElementsAre(ElementsAre("time", "'@a: =1+1 (7)", "b: game (7)", "'@a: total_bytes", "b: total_bytes"),
                            ElementsAre(testing::_, "100", "", "900", ""),
                            ElementsAre(testing::_, "", "200", "", "500")));
    EXPECT_THAT(complaint({"export", file, "-o", file}), HasSubstr("would replace the recording"));
}

TEST_F(Export, ReadsAVmUsageLogHoweverItArrives) {
    const std::string log =
        "20240229 23:59\tmy "
        "app.exe\t4096\tcmd.exe\t1\tcmd.exe\t2\ttotal\t900\tfree\t800\tvtotal\t64tvfree\t32\tload\t11\t\n"
        "20240301 00:00\tcmd.exe\t3\ttotal\t900\tfree\t700\tvtotal\t64tvfree\t16\tload\t22\t\n";
    const std::string expected =
        "time,cmd.exe,my app.exe,cmd.exe "
        "#2,total_bytes,available_bytes,load_percent,virtual_total_bytes,virtual_available_bytes\r\n"
        "2024-02-29 23:59:00.000,1,4096,2,900,800,11,64,32\r\n"
        "2024-03-01 00:00:00.000,3,,,900,700,22,64,16\r\n";
    for (const std::string& text :
         {log, replaced(log, "\t", "\u00a0 \u00a0"), "\ufeff```\r\n> " + replaced(log, "\n", "\r\n\r\n> ") + "```"}) {
        EXPECT_EQ(cli({"export", "-"}, text).out, expected);
    }
    const Outcome cut = cli({"export", "-"}, log + "20240301 00:01\tcmd.exe\t3\ttot");
    EXPECT_EQ(cut.out, expected);
    EXPECT_THAT(cut.err, HasSubstr("Line 3"));
    EXPECT_THAT(complaint({"summary", "-"}, log), HasSubstr("no map"));
}

TEST_F(Export, ReadsTheRealVmUsageLog) {
    const std::string path = FRAGSCOPE_TEST_SOURCE_DIR "/../../shared/corpus/vmusage.log";
    if (!std::filesystem::exists(pathFromUtf8(path))) {
        GTEST_SKIP() << "there is no corpus beside the checkout";
    }
    const std::vector<Words> rows = cellsOf(cli({"export", path}).out);
    ASSERT_EQ(rows.size(), 20);
    const auto eater = static_cast<std::size_t>(std::ranges::find(rows[0], "MemEater.exe") - rows[0].begin());
    EXPECT_EQ(rows[1].at(eater), "15175680");
    EXPECT_EQ(rows[16].at(eater), "25772032");
    EXPECT_EQ(rows[17].at(eater), "");
}

} // namespace
} // namespace fragscope::test
