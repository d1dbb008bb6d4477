#include "tests/support/captures.h"
#include "tests/support/cli.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>
#include <unistd.h>

namespace fragscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

/// Runs a script as a user with no rights, in a folder that holds the programs and that this user cannot write to.
class Unprivileged : public testing::Test {
protected:
    Unprivileged() {
        fs::create_directories(scratch.path("bin"));
        fs::create_directories(scratch.path("out"));
        fs::copy(FRAGSCOPE_PRODUCT_DIR "/../lib", scratch.path("lib"), fs::copy_options::recursive);
        fs::copy(productPath("fragscope-cli"), scratch.path("bin"));
        fs::copy(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/3.fragscope", scratch.path("old"));
        fs::permissions(scratch.path("out"), fs::perms::all);
        fs::permissions(scratch.path(), static_cast<fs::perms>(0555));
    }
    ~Unprivileged() override { fs::permissions(scratch.path(), fs::perms::owner_all); }

    Outcome run(const std::string& script) const {
        Words words{"env", "--chdir", scratch.path(), "PATH=bin:/usr/bin:/bin", "sh", "-c", script};
        if (::geteuid() == 0) {
            words.insert(words.begin(), {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"});
        }
        return runProgram(words);
    }

    Scratch scratch;
};

TEST_F(Unprivileged, ScansRecordsAndTracesItsOwn) {
    const Outcome outcome =
        run("fragscope-cli summary $$ --detail pages && fragscope-cli record $$ -o out/r --for 1ms && "
            "fragscope-cli trace --heap -o out/t -- ls && fragscope-cli heap out/t");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("Resident"), HasSubstr("is in use in")));
    EXPECT_THAT(outcome.err, Not(HasSubstr("warning")));
}

TEST_F(Unprivileged, IsToldHowToReadAnothersProcess) {
    Target target;
    target.ask("undumpable");
    for (const char* const command : {"summary", "capture -o out/c", "record -o out/r"}) {
        const Outcome outcome = run(fmt::format("fragscope-cli {} {}", command, target.pid()));
        EXPECT_EQ(outcome.status, 2) << command;
        EXPECT_THAT(outcome.err, HasSubstr("sudo")) << command;
    }
}

TEST_F(Unprivileged, ReadsFromAReadOnlyFolderAndCannotHarmIt) {
    const std::string before = readFile(scratch.path("old"));
    EXPECT_THAT(run("fragscope-cli events old").out, HasSubstr("pool.h:12"));
    for (const char* const command :
         {"capture $$ -o old", "record $$ -o old", "receive --listen 127.0.0.1:0 -o old", "trace -o old -- echo ran"}) {
        const Outcome outcome = run(fmt::format("fragscope-cli {}", command));
        EXPECT_EQ(outcome.status, 2) << command;
        EXPECT_EQ(outcome.out, "") << command;
        EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("Permission denied"), HasSubstr("unchanged"))) << command;
    }
    EXPECT_EQ(readFile(scratch.path("old")), before);
}

TEST_F(Unprivileged, ReadsAnUnclosedRecordingInAReadOnlyFolder) {
    const Scratch elsewhere;
    RecordingWriter writer = recordingAt(elsewhere.path("live"));
    for (int i = 0; i < 3; ++i) {
        valueOf(writer.append({}, std::array{TitledCapture{manyRegions(10)}}));
    }
    fs::permissions(scratch.path(), fs::perms::owner_write, fs::perm_options::add);
    fs::copy(elsewhere.path("live"), scratch.path("50% alone?"));
    fs::copy(elsewhere.path("live"), scratch.path("both #1"));
    fs::copy(elsewhere.path("live-wal"), scratch.path("both #1-wal"));
    for (const char* const copy : {"50% alone?", "both #1", "both #1-wal"}) {
        fs::permissions(scratch.path(copy), fs::perms::others_read, fs::perm_options::add);
    }
    fs::permissions(scratch.path(), fs::perms::owner_write, fs::perm_options::remove);
    for (const auto& [name, count] : {std::pair("50% alone?", 1), {"both #1", 3}}) {
        const Outcome outcome = run(fmt::format("fragscope-cli summary --json '{}'", name));
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(Json::parse(outcome.out).at("capture_count"), count) << name;
    }
}

/// Runs a script with mounts of its own, where the system allows that.
class OtherMounts : public testing::Test {
protected:
    void SetUp() override {
        if (runProgram(withTmpfs("1m", "true")).status != 0) {
            GTEST_SKIP() << "this user cannot make a mount namespace";
        }
    }
    /// $0 is the new file system, and $1 the command line.
    Words withTmpfs(const char* size, const std::string& script) const {
        return {"unshare",
                ::geteuid() == 0 ? "-m" : "-rm",
                "sh",
                "-c",
                fmt::format(R"(mount -t tmpfs -o size={} none "$0" && {})", size, script),
                scratch.path(),
                productPath("fragscope-cli")};
    }

    Scratch scratch;
};

TEST_F(OtherMounts, ALibraryIsReadFromTheTargetsOwnAndNotFromOurs) {
    scratch.write("known.so", "another file of the same name");
    ChildProcess target(withTmpfs("8m", "cp '" FRAGSCOPE_TARGET_DIR
                                        "/libknown64.so' \"$0/known.so\" && exec '" FRAGSCOPE_TARGET_DIR "/target64'"));
    target.readLine();
    target.write(fmt::format("library \"{}\"\n", scratch.path("known.so")));
    const std::string answer = target.readLine();
    const Address zeroedData = std::stoull(answer.substr(answer.rfind(' ')));
    const CapturePtr capture = scanned(target.pid(), Detail::Pages);
    EXPECT_EQ(ownerAt(*capture, zeroedData + page), scratch.path("known.so"));
    EXPECT_EQ(capture->text(regionAt(*capture, zeroedData + page).section), ".bss");
}

TEST_F(OtherMounts, AFullDiskLeavesTheOldFileAndWhatWasRecorded) {
    Target target;
    target.ask("stripe 20000");
    // Without root the new namespace has other users, and may not read the target.
    const Scratch outside;
    cli({"capture", std::to_string(target.pid()), "-o", outside.path("large")});
    const Outcome saving = runProgram(withTmpfs(
        "400k",
        fmt::format(R"(cd "$0" && "$1" capture $$ -o f && sum f >&2 && ! "$1" capture '{}' -o f && sum f && ls -A)",
                    outside.path("large"))));
    EXPECT_THAT(saving.err, HasSubstr("the disk is full. The existing file is unchanged."));
    EXPECT_THAT(saving.out, testing::EndsWith(saving.err.substr(0, saving.err.find('\n')) + "\nf\n"));

    const Outcome tracing = runProgram(
        withTmpfs("3m", R"(cd "$0"; printf '\n\n\n\n\n\n\n\n' | "$1" trace --heap -o t -- ')" FRAGSCOPE_TARGET_DIR
                        R"(/traced64' waits; echo "exit $?"; "$1" heap t)"));
    EXPECT_THAT(tracing.err, testing::AllOf(HasSubstr("the disk is full"), HasSubstr("kept running untraced"),
                                            HasSubstr("ended with status 7")));
    EXPECT_THAT(tracing.err, testing::ContainsRegex(R"(until then \([0-9]+ captures?\) still opens)"));
    EXPECT_THAT(tracing.out, testing::AllOf(HasSubstr("round 0 8"), HasSubstr("exit 2"), HasSubstr("is in use in")));
}

} // namespace
} // namespace fragscope::test
