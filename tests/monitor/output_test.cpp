#include "engine/analysis/names/names.h"
#include "engine/os/files.h"
#include "engine/store/database/schema.h"
#include "engine/store/writer/file_composer.h"
#include "tests/monitor/support.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

#include <fstream>
#include <list>
#include <set>

namespace fragscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

/// The rules that every command's -o follows.
class Output : public testing::Test {
protected:
    /// Each writes a capture file, and then ends by itself.
    std::vector<Words> writers(const Words& options = {}) const {
        std::vector<Words> all{
            {"capture", pid, "-o", file},
            {"record", pid, "-o", file, "--for", "1ms"},
            {"trace", "-o", file, "--", productPath("fragscope-demo"), "eat", "1", "--every", "1ms", "--exit"}};
        for (Words& words : all) {
            words.insert(words.begin() + 1, options.begin(), options.end());
        }
        return all;
    }
    static void record(const std::string& path, std::size_t count) {
        RecordingWriter writer = recordingAt(path);
        for (std::size_t i = 0; i < count; ++i) {
            valueOf(writer.append({.time = static_cast<Timestamp>(count)}, std::array{TitledCapture{manyRegions(10)}}));
        }
        valueOf(writer.finish());
    }
    void killARecorder() const {
        ChildProcess recorder = startCli({"record", pid, "-o", file, "--every", "10ms"});
        ASSERT_TRUE(eventually([&] { return samplesIn(file).size() >= 5; }));
        recorder.kill();
        recorder.finish();
        ASSERT_GT(fs::file_size(file + "-wal"), 0);
    }
    /// Overwrites the file in place, as cp does.
    static void overwrite(const std::string& path, const std::string& bytes) {
        std::ofstream(pathFromUtf8(path), std::ios::binary) << bytes;
    }

    Target target;
    std::string pid = std::to_string(target.pid());
    Scratch scratch;
    std::string file = scratch.path("x.fragscope");
};

TEST_F(Output, ASecondWriterIsRefusedAndToldOfTheFirst) {
    ChildProcess recorder = startCli({"record", pid, "-o", file, "--every", "20ms"});
    ASSERT_TRUE(awaitNextSample(file));
    const Timestamp first = samplesIn(file).front().time;
    std::vector<Words> others = writers({"--force"});
    others.push_back({"capture", file, pid, "-o", file});
    others.push_back({"receive", "--listen", "127.0.0.1:0", "-o", file});
    for (const Words& words : others) {
        EXPECT_THAT(complaint(words),
                    HasSubstr(fmt::format("it is being written by fragscope-cli record (pid {})", recorder.pid())));
    }
    EXPECT_TRUE(awaitNextSample(file));
    EXPECT_EQ(samplesIn(file).front().time, first);
}

TEST_F(Output, CapturesThatAddToOneFileAtOnceAllArrive) {
    ASSERT_EQ(cli({"capture", pid, "-o", file}).status, 0);
    std::list<ChildProcess> writers;
    for (int i = 0; i < 6; ++i) {
        writers.emplace_back(Words{productPath("fragscope-cli"), "capture", file, pid, "-o", file});
    }
    for (ChildProcess& writer : writers) {
        const Outcome outcome = writer.finish();
        EXPECT_EQ(outcome.status, 0) << outcome.err;
    }
    EXPECT_EQ(loadAll(file).size(), 7);
    EXPECT_EQ(scratch.fileCount(), 1);
}

TEST_F(Output, AFileOfAnotherKindIsReplacedOnlyByForce) {
    for (std::size_t i = 0; i < writers().size(); ++i) {
        overwrite(file, "my notes");
        EXPECT_THAT(complaint(writers()[i]), testing::AllOf(HasSubstr("is not a capture file"), HasSubstr("--force")));
        EXPECT_EQ(readFile(file), "my notes");
        EXPECT_EQ(cli(writers({"--force"})[i]).status, 0);
        EXPECT_FALSE(loadAll(file).empty());
    }
    overwrite(file, "");
    EXPECT_EQ(cli(writers().front()).status, 0) << "an empty file, as mktemp makes, holds nothing to lose";
}

TEST_F(Output, AReadOnlyFileIsReplacedOnlyByForce) {
    for (std::size_t i = 0; i < writers().size(); ++i) {
        fs::remove(file);
        save(file, {{manyRegions(3), "precious"}});
        fs::permissions(file, fs::perms::owner_read);
        EXPECT_THAT(complaint(writers()[i]), HasSubstr("it is read-only"));
        EXPECT_EQ(loadAll(file).at(0).title, "precious");
        EXPECT_EQ(cli(writers({"--force"})[i]).status, 0);
        EXPECT_NE(loadAll(file).at(0).title, "precious");
    }
}

TEST_F(Output, CsvAndMetricsReplaceTheirOwnKindAndNoRecording) {
    const std::string other = scratch.path("other");
    record(file, 2);
    record(other, 3);
    for (const Words& command : {Words{"export", other, "-o"}, Words{"record", pid, "--for", "1ms", "--metrics"}}) {
        const auto into = [&](const Words& rest) {
            Words words = command;
            words.insert(words.end(), rest.begin(), rest.end());
            return words;
        };
        EXPECT_THAT(complaint(into({file})), HasSubstr("it is a capture file, not"));
        EXPECT_EQ(cli(into({scratch.path(command[0])})).status, 0);
        EXPECT_EQ(cli(into({scratch.path(command[0])})).status, 0);
    }
    EXPECT_EQ(cli({"export", other, "-o", file, "--force"}).status, 0);
    EXPECT_EQ(loadAll(file + ".old").size(), 2);
}

TEST_F(Output, AReplacedRecordingIsKeptAsOld) {
    for (std::size_t count = 2; const Words& words : writers()) {
        fs::remove(file);
        record(file, ++count);
        const Outcome outcome = cli(words);
        EXPECT_EQ(outcome.status, 0);
        EXPECT_THAT(outcome.err, HasSubstr("x.fragscope.old"));
        EXPECT_EQ(loadAll(file + ".old").size(), count);
        EXPECT_EQ(scratch.fileCount(), 2);
    }
}

TEST_F(Output, KeepingOneCaptureOfAFileKeepsTheRestAsOld) {
    save(file, {{manyRegions(1)}, {manyRegions(2)}, {manyRegions(3)}});
    EXPECT_EQ(cli({"capture", file + "@2", pid, "-o", file}).status, 0);
    EXPECT_EQ(loadAll(file).size(), 2);
    EXPECT_EQ(loadAll(file + ".old").size(), 3);
}

TEST_F(Output, AnOldFileThatIsNoCaptureFileIsNotReplacedEither) {
    record(file, 2);
    overwrite(file + ".old", "my notes");
    EXPECT_THAT(complaint(writers().back()), HasSubstr("x.fragscope.old: it exists"));
    EXPECT_EQ(readFile(file + ".old"), "my notes");
    EXPECT_EQ(loadAll(file).size(), 2);
}

TEST_F(Output, TheRecordingOfAKilledRecorderIsKeptWithItsLog) {
    killARecorder();
    const std::size_t count = loadAll(file).size();
    EXPECT_EQ(cli(writers().front()).status, 0);
    EXPECT_EQ(loadAll(file + ".old").size(), count);
    EXPECT_EQ(loadAll(file).size(), 1);
}

TEST_F(Output, TheLogOfAKilledRecorderIsNotAppliedToABackup) {
    save(scratch.path("saved"), {{manyRegions(10)}, {manyRegions(20)}});
    record(scratch.path("finished"), 3);
    RecordingWriter unfinished = recordingAt(scratch.path("unfinished"));
    valueOf(unfinished.append({}, std::array{TitledCapture{manyRegions(10)}}));
    // A finished recording stays in write-ahead log mode if a reader had it open when it ended.
    std::string closedUnderAReader = readFile(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/3.fragscope");
    closedUnderAReader[18] = closedUnderAReader[19] = 2;
    scratch.write("old", closedUnderAReader);
    sql::Database(scratch.write("old, unfinished", closedUnderAReader), sql::Database::Mode::Create)
        .execute("UPDATE file SET finished = 0");
    killARecorder();
    for (const auto& [backup, count] : {std::pair(scratch.path("saved"), 2),
                                        {scratch.path("finished"), 3},
                                        {scratch.path("unfinished"), 1},
                                        {scratch.path("old"), 2},
                                        {scratch.path("old, unfinished"), 2},
                                        {FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/3.fragscope", 2}}) {
        overwrite(file, readFile(backup));
        const std::vector<TitledCapture> captures = loadAll(file);
        ASSERT_EQ(captures.size(), count) << backup;
        EXPECT_EQ(spellOut(*captures.back().capture), spellOut(*loadAll(backup).back().capture));
    }
}

TEST_F(Output, ALogIsNotAppliedToAnEarlierCopyOfItsOwnRecording) {
    RecordingWriter writer = recordingAt(scratch.path("growing"));
    const auto append = [&](std::size_t regions) {
        valueOf(writer.append({}, std::array{TitledCapture{manyRegions(regions)}}));
    };
    append(10);
    const std::string early = readFile(scratch.path("growing"));
    // So large that the log is emptied after it.
    append(100'000);
    const std::string late = readFile(scratch.path("growing"));
    append(20);
    overwrite(file + "-wal", readFile(scratch.path("growing-wal")));
    overwrite(file, early);
    EXPECT_EQ(loadAll(file).size(), 1);
    overwrite(file, late);
    EXPECT_EQ(loadAll(file).size(), 3);
}

TEST_F(Output, AFileThatIsOpenKeepsItsCapturesWhileARecorderTakesItsName) {
    record(file, 3);
    Progress progress;
    const Source source = valueOf(openSource(file, {}, progress));
    ChildProcess recorder = startCli({"record", pid, "-o", file, "--every", "10ms"});
    ASSERT_TRUE(eventually([&] { return fs::exists(file + ".old"); }));
    ASSERT_TRUE(awaitNextSample(file) && awaitNextSample(file));
    EXPECT_FALSE(source.file->entryNumbered(4));
    EXPECT_EQ(spellOut(*valueOf(source.file->load(source.entries[1], progress))),
              spellOut(*withNames(manyRegions(10))));
}

TEST_F(Output, ArgumentsReachAFileOnlyWithContents) {
    const std::string secret = "0000123ms";
    const Words command{productPath("fragscope-demo"), "eat", "3", "--every", secret, "--exit"};
    ChildProcess running({productPath("fragscope-demo"), "eat", "3", "--every", secret});
    running.readLine();
    for (Words words : {Words{"capture", std::to_string(running.pid()), "-o", file}, Words{"record", "-o", file, "--"},
                        Words{"trace", "-o", file, "--"}}) {
        if (words.back() == "--") {
            words.insert(words.end(), command.begin(), command.end());
        }
        ASSERT_EQ(cli(words).status, 0);
        EXPECT_THAT(readFile(file), Not(HasSubstr(secret))) << words[0];
        EXPECT_THAT(json({"summary", file + "@1"}).at("program"), HasSubstr("fragscope-demo"));
        EXPECT_EQ(json({"summary", file}).at("holds_command_line"), false);

// Wine does not give another process's command line.
#ifndef _WIN32
        words.insert(words.begin() + 1, "--contents");
        ASSERT_EQ(cli(words).status, 0);
        EXPECT_THAT(cli({"summary", file}).out,
                    testing::AllOf(HasSubstr("The file holds a command line"), Not(HasSubstr(secret))));
        EXPECT_THAT(json({"summary", file + "@1", "--contents"}).at("command_line"), HasSubstr(secret));
#endif
    }
}

TEST_F(Output, CopyingAFileLeavesItsArgumentsOutAndAddingToItKeepsThem) {
    fs::copy(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/2.fragscope", scratch.path("old"));
    ASSERT_EQ(cli({"capture", scratch.path("old"), "-o", file}).status, 0);
    EXPECT_THAT(readFile(file), Not(HasSubstr("--open")));
    ASSERT_EQ(cli({"capture", scratch.path("old"), "-o", file, "--contents"}).status, 0);
    ASSERT_EQ(cli({"capture", file, pid, "-o", file}).status, 0);
    EXPECT_EQ(loadAll(file).front().capture->process().commandLine, "viewer --open");
    EXPECT_EQ(loadAll(file).back().capture->process().commandLine, "");
}

TEST_F(Output, RecordingsOfEveryFormatAreCopiedWholeIntoOneFile) {
    Progress progress;
    std::vector<std::string> paths;
    for (std::uint32_t version = 1; version <= formatVersion; ++version) {
        paths.push_back(fmt::format(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/{}.fragscope", version));
    }
    const auto addAll = [&](FileComposer& composed) {
        for (const std::string& path : paths) {
            const Source source = valueOf(openSource(path, {}, progress));
            std::set<std::size_t> recordings;
            std::ranges::transform(source.entries, std::inserter(recordings, recordings.end()),
                                   &CaptureEntry::recording);
            for (const std::size_t recording : recordings) {
                valueOf(source.file->copyInto(composed, recording, Contents::Included, progress));
            }
        }
        return Result<void>();
    };
    OutputFile output = valueOf(OutputFile::claim({pathFromUtf8(file)}));
    valueOf(composeFile(output, addAll));

    const std::vector<TitledCapture> copies = loadAll(file);
    std::size_t count = 0;
    std::vector<Sample> samples;
    for (const std::string& path : paths) {
        for (const auto& [capture, title] : loadAll(path)) {
            const TitledCapture& copy = copies.at(count++);
            EXPECT_EQ(copy.title + spellOut(*copy.capture), title + spellOut(*capture));
            EXPECT_TRUE(copy.capture->info() == capture->info());
        }
        if (valueOf(openSource(path, {}, progress)).hasSamples()) {
            std::ranges::move(samplesIn(path), std::back_inserter(samples));
        }
        EXPECT_EQ(cli({"heap", fmt::format("{}@{}", file, count), "--blocks", "--csv"}).out,
                  cli({"heap", path, "--blocks", "--csv"}).out);
        for (const char* const option : {"--calls", "--csv"}) {
            EXPECT_EQ(cli({"events", fmt::format("{}@{}", file, count), option}).out,
                      cli({"events", path, option}).out);
        }
        EXPECT_EQ(cli({"explain", fmt::format("{}@{}", file, count), "--csv"}).out,
                  cli({"explain", fmt::format("{}@{}", path, loadAll(path).size()), "--csv"}).out);
    }
    EXPECT_EQ(copies.size(), count);
    EXPECT_TRUE(samplesIn(file) == samples);
}

// A new table fails this test until the code that copies a recording handles it.
TEST_F(Output, ACopyHasEveryRowOfEveryTable) {
    for (const auto& [version, recording] : {std::pair(3U, soleRecording), {8U, 0}, {9U, soleRecording}}) {
        auto copy = sql::Database::inMemory();
        createSchema(copy);
        Progress progress;
        const sql::Database source(fmt::format(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/{}.fragscope", version),
                                   sql::Database::Mode::FileAlone);
        valueOf(FileComposer(copy).addRecording(source, recording, Contents::Included, progress));
        for (auto tables = source.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'listed'");
             tables.step();) {
            const std::string count = "SELECT count(*) FROM " + tables.nextText();
            auto before = source.prepare(count);
            auto after = copy.prepare(count);
            EXPECT_TRUE(before.step() && after.step() && before.next() == after.next()) << count;
        }
    }
}

} // namespace
} // namespace fragscope::test
