#include "tests/monitor/support.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>
#include <unistd.h>

namespace fragscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class LinuxOutput : public testing::Test {
protected:
    /// `script` has fragscope-cli as $0, the target's pid as $1 and the file as $2.
    Outcome run(const std::string& script) const {
        return runProgram({"sh", "-c", script, productPath("fragscope-cli"), std::to_string(target.pid()), file});
    }
    static std::string lastLineOf(std::string_view text) {
        text.remove_suffix(1);
        return std::string(text.substr(text.rfind('\n') + 1));
    }

    Target target;
    Scratch scratch;
    std::string file = scratch.path("x.fragscope");
};

TEST_F(LinuxOutput, AFirstWriteThatFailsLeavesTheOldFileAndSaysThatNothingWasSaved) {
    ASSERT_EQ(run(R"("$0" record $1 -o "$2" --for 30ms --every 10ms)").status, 0);
    const std::string before = readFile(file);
    target.ask("stripe 20000");
    for (const char* const script :
         {R"(ulimit -f 500; "$0" record $1 -o "$2")", R"(ulimit -f 500; "$0" trace --heap -o "$2" -- echo ran)",
          R"(ulimit -f 1; "$0" trace -o "$2" -- echo ran)"}) {
        const Outcome outcome = run(script);
        EXPECT_EQ(outcome.status, 2) << script;
        EXPECT_THAT(lastLineOf(outcome.err),
                    testing::EndsWith("File too large. Nothing was saved. The existing file is unchanged."));
        EXPECT_EQ(readFile(file), before);
        EXPECT_EQ(scratch.fileCount(), 1);
    }
}

TEST_F(LinuxOutput, ACommandThatCannotStartReplacesNothing) {
    ASSERT_EQ(run(R"("$0" trace -o "$2" -- true)").status, 0);
    const std::string before = readFile(file);
    EXPECT_EQ(run(R"("$0" trace -o "$2" -- no-such-program)").status, 2);
    EXPECT_EQ(run(R"("$0" record -o "$2" -- no-such-program)").status, 2);
    EXPECT_EQ(readFile(file), before);
    EXPECT_EQ(scratch.fileCount(), 1);
}

TEST_F(LinuxOutput, OnlyTheOwnerCanReadACaptureFileOrItsLogButMetricsAreForAll) {
    save(file, {{manyRegions(3)}});
    fs::permissions(file, static_cast<fs::perms>(0644));
    const Outcome outcome = run(R"(umask 022; "$0" capture $1 -o "$2" && stat -c %a "$2" &&
        "$0" record $1 -o "$2" --metrics "$2.prom" --for 1ms >&2 && stat -c %a "$2" "$2.prom")");
    EXPECT_EQ(outcome.out, "600\n600\n644\n");
    RecordingWriter writer = recordingAt(scratch.path("growing"));
    valueOf(writer.append(Sample()));
    valueOf(writer.append(Sample()));
    EXPECT_EQ(fs::status(scratch.path("growing-wal")).permissions(), static_cast<fs::perms>(0600));
}

TEST_F(LinuxOutput, AFileMadeThroughSudoBelongsToWhoeverAsked) {
    if (::geteuid() != 0) {
        GTEST_SKIP() << "only root can give a file away";
    }
    EXPECT_EQ(run(R"(SUDO_UID=1234 SUDO_GID=567 "$0" capture $1 -o "$2" && stat -c '%u %g %a' "$2")").out,
              "1234 567 600\n");
}

TEST_F(LinuxOutput, ALinkLeadsToTheSameWriter) {
    const RecordingWriter writer = recordingAt(file);
    scratch.write("x.fragscope", "");
    fs::create_symlink(file, scratch.path("link"));
    EXPECT_THAT(complaint({"capture", std::to_string(target.pid()), "-o", scratch.path("link")}),
                HasSubstr("being written by a test"));
}

TEST_F(LinuxOutput, ATitleThatAProgramSetsKeepsItsArgumentsOutOfItsName) {
    fs::copy("/bin/cat", scratch.path("a-rather-long-server"));
    ChildProcess server({"bash", "-c", R"(exec -a "a-rather-long-server --password=hunter2" "$0")",
                         scratch.path("a-rather-long-server")});
    server.write("up\n");
    server.readLine();
    ASSERT_EQ(cli({"capture", std::to_string(server.pid()), "-o", file}).status, 0);
    EXPECT_EQ(json({"summary", file}).at("name"), "a-rather-long-server");
    EXPECT_THAT(readFile(file), testing::Not(HasSubstr("hunter2")));
}

} // namespace
} // namespace fragscope::test
