#include "tests/monitor/support.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

#include <csignal>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

class LinuxRecord : public testing::Test {
protected:
    void awaitRounds(std::size_t count) const {
        ASSERT_TRUE(eventually([&] { return samplesIn(file).size() >= count; }));
    }
    static Outcome interrupt(ChildProcess& program) {
        ::kill(static_cast<pid_t>(program.pid()), SIGINT);
        return program.finish();
    }

    Target target;
    std::string pid = std::to_string(target.pid());
    Scratch scratch;
    std::string file = scratch.path("recording.fragscope");
};

TEST_F(LinuxRecord, CtrlCEndsItCleanly) {
    ChildProcess recorder = startCli({"record", pid, "-o", file, "--every", "1h"});
    awaitRounds(1);
    EXPECT_EQ(interrupt(recorder).status, 0);
    EXPECT_TRUE(json({"summary", file}).at("warnings").empty());
}

TEST_F(LinuxRecord, AfterAKillEveryCommittedCaptureOpens) {
    target.ask("churn 200");
    ChildProcess recorder = startCli({"record", pid, "-o", file, "--every", "1ms"});
    awaitRounds(20);
    const std::size_t committed = samplesIn(file).size();
    recorder.kill();
    EXPECT_GE(loadAll(file).size(), committed);
    EXPECT_THAT(cli({"summary", file}).err, HasSubstr("never closed"));
    EXPECT_THAT(recorder.finish().err, HasSubstr("backs off"));
}

TEST_F(LinuxRecord, AFullDiskIsAnErrorAndLosesNothingCommitted) {
    target.ask("churn 200");
    const Outcome outcome = runProgram({"sh", "-c", R"(ulimit -f 1000; exec "$0" record "$1" -o "$2" --every 1ms)",
                                        productPath("fragscope-cli"), pid, file});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("still opens"));
    EXPECT_GE(loadAll(file).size(), 3);
    EXPECT_EQ(loadAll(file).size(), samplesIn(file).size());
}

TEST_F(LinuxRecord, ANameIsFollowedThroughARestart) {
    const std::string name = "frag" + pid;
    target.ask("name {}", name);
    ChildProcess recorder = startCli({"record", name, "-o", file, "--every", "20ms"});
    awaitRounds(1);
    target.kill();
    ASSERT_TRUE(awaitNextSample(file));
    Target again;
    again.ask("name {}", name);
    ASSERT_TRUE(awaitNextSample(file));
    EXPECT_THAT(interrupt(recorder).err,
                testing::AllOf(HasSubstr("Waiting for it to restart"), HasSubstr("has started")));
    EXPECT_EQ(json({"summary", file}).at("pid"), again.pid());
    EXPECT_EQ(json({"summary", file, "--process", pid}).at("pid"), target.pid());
}

TEST_F(LinuxRecord, TooManyMappingsTakeACaptureWithPages) {
    target.ask("stripe 500");
    EXPECT_EQ(cli({"record", pid, "-o", file, "--for", "1ms", "--above-mappings", "400"}).status, 1);
    const Json last = json({"summary", file});
    EXPECT_EQ(last.at("detail"), "pages");
    EXPECT_EQ(last.at("title"), "above-mappings");
}

TEST_F(LinuxRecord, AFileThatIsReplacedMeanwhileIsAnErrorAndTheNewOneIsLeftAlone) {
    ChildProcess recorder = startCli({"record", pid, "-o", file, "--every", "20ms"});
    awaitRounds(2);
    save(scratch.path("other"), {{manyRegions(3)}});
    std::filesystem::rename(scratch.path("other"), file);
    const Outcome outcome = recorder.finish();
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("was replaced"));
    EXPECT_EQ(loadAll(file).size(), 1);
}

TEST_F(LinuxRecord, GoesOnWhenNobodyReadsItsProgress) {
    runProgram({"env", "--default-signal=PIPE", "sh", "-c",
                R"("$0" record -o "$1" --every 20ms -- sleep 0.3 2>&1 | true)", productPath("fragscope-cli"), file});
    EXPECT_TRUE(json({"summary", file}).at("warnings").empty());
}

TEST_F(LinuxRecord, SaysHowTheCommandEndedAndKeepsItsOutputOutOfJson) {
    const Outcome outcome = cli(
        {"record", "-o", file, "--every", "20ms", "--json", "--", "sh", "-c", "echo hello; sleep 0.3; kill -KILL $$"});
    EXPECT_EQ(Json::parse(outcome.out).at("exit_status"), 128 + SIGKILL);
    EXPECT_THAT(outcome.err, HasSubstr("hello"));
}

TEST_F(LinuxRecord, NoInputIsReplacedByTheOutput) {
    const std::string listing = scratch.write("maps", readFile("/proc/" + pid + "/maps"));
    const std::string before = readFile(listing);
    for (const Words& words :
         {Words{"record", "-o", listing, "--", "cat", listing}, Words{"trace", "-o", listing, "--", listing},
          Words{"capture", listing, "-o", listing}}) {
        EXPECT_THAT(complaint(words), HasSubstr("Give -o another name"));
    }
    EXPECT_EQ(readFile(listing), before);
}

TEST_F(LinuxRecord, ALaunchedCommandEndsWithTheRecording) {
    EXPECT_EQ(cli({"record", "-o", file, "--for", "50ms", "--", "sleep", "600"}).status, 0);
    EXPECT_NE(::kill(json({"summary", file}).at("pid").get<pid_t>(), 0), 0);
}

} // namespace
} // namespace fragscope::test
