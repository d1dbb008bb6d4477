#include "engine/os/linux/file_descriptor.h"
#include "tests/trace/joined_run.h"

#include <netinet/in.h>
#include <sys/socket.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

/// A traced program whose names are in a separate file.
class DebugFiles : public testing::Test {
protected:
    void split(const char* moreOptions) const {
        const std::string script =
            fmt::format(R"(cd "$1" && objcopy {} "$0" whole && objcopy --only-keep-debug whole app.debug &&
            objcopy --strip-all --add-gnu-debuglink=app.debug whole app)",
                        moreOptions);
        ASSERT_EQ(runProgram({"sh", "-c", script, targetPath("traced64"), scratch.path()}).status, 0);
    }
    std::string sites() const {
        return TracedRun({}, {scratch.path("app"), "mappings"}).events().at("mappings").dump();
    }

    Scratch scratch;
};

TEST_F(DebugFiles, ALinkedFileIsUsedOnlyWhileItsChecksumAgrees) {
    split("--remove-section=.note.gnu.build-id");
    EXPECT_THAT(sites(), HasSubstr("traced_linux.cpp"));
    scratch.write("app.debug", readFile(scratch.path("app.debug")) + "of another build");
    EXPECT_THAT(sites(), testing::Not(HasSubstr("traced_linux.cpp")));
}

/// A trace of a stripped program that is gone, as on another machine. Only its debug file is left, under another name.
class DebugFilesElsewhere : public DebugFiles {
protected:
    void SetUp() override {
        split("");
        std::filesystem::create_directories(scratch.path("store/deep"));
        std::filesystem::rename(scratch.path("app.debug"), scratch.path("store/deep/any-name"));
        std::filesystem::remove(scratch.path("whole"));
        ASSERT_EQ(cli({"trace", "--heap", "-o", file, "--", scratch.path("app"), "names"}).status, 0);
        std::filesystem::copy(targetPath("joined64"), scratch.path("app"),
                              std::filesystem::copy_options::overwrite_existing);
    }

    std::string file = scratch.path("trace");
};

TEST_F(DebugFilesElsewhere, AreFoundInAFolderByBuildId) {
    EXPECT_THAT(cli({"heap", file}).out, testing::Not(HasSubstr("Level::load")));
    EXPECT_THAT(cli({"heap", file, "--symbols", scratch.path("store")}).out, HasSubstr("Level::load (traced.cpp:"));
    std::filesystem::remove(scratch.path("store/deep/any-name"));
    EXPECT_THAT(cli({"heap", file, "--symbols", scratch.path()}).out, testing::Not(HasSubstr("joined.cpp")));
    EXPECT_THAT(complaint({"heap", file, "--symbols", scratch.path("none")}), HasSubstr("no folder"));
}

TEST_F(DebugFilesElsewhere, ComeFromARealDebuginfodOnlyWhenAsked) {
    if (tracingTools().empty()) {
        GTEST_SKIP() << "./dev test tracing has debuginfod";
    }
    // The server listens on every address, so it gets a network of its own that has only loopback.
    const char* const script = R"sh(ip link set lo up && cd "$1" || exit
        export DEBUGINFOD_CACHE_PATH="$1/cache"
        debuginfod -F -p 8002 -d "$1/index" "$1/store" >log 2>&1 &
        trap "kill $!" EXIT
        export DEBUGINFOD_URLS=http://127.0.0.1:8002
        id=$(readelf -n store/deep/any-name 2>/dev/null | sed -n 's/.*Build ID: //p')
        for try in $(seq 100); do DEBUGINFOD_CACHE_PATH="$1/$try" debuginfod-find debuginfo "$id" >/dev/null 2>&1 && break; sleep 0.1; done
        "$0" heap trace | grep -c Level::load
        "$0" heap trace --symbol-servers | grep -c "Level::load (traced.cpp:")sh";
    const Outcome outcome =
        runProgram({"unshare", "-Urn", "sh", "-c", script, productPath("fragscope-cli"), scratch.path()});
    EXPECT_EQ(outcome.out, "0\n1\n") << outcome.err;
}

TEST_F(DebugFiles, NoServerIsAskedForOneThatIsMissingAndTheProgramKeepsItsEnvironment) {
    split("");
    EXPECT_THAT(sites(), HasSubstr("traced_linux.cpp"));
    std::filesystem::remove(scratch.path("app.debug"));

    const FileDescriptor server(::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    auto* const any = reinterpret_cast<sockaddr*>(&address);
    ASSERT_TRUE(::bind(server.get(), any, size) == 0 && ::listen(server.get(), 8) == 0 &&
                ::getsockname(server.get(), any, &size) == 0);
    const std::string url = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
    const Outcome outcome = runProgram({"env", "DEBUGINFOD_URLS=" + url, "DEBUGINFOD_TIMEOUT=1",
                                        "DEBUGINFOD_CACHE_PATH=" + scratch.path("cache"), productPath("fragscope-cli"),
                                        "trace", "-o", scratch.path("trace"), "--", "sh", "-c",
                                        R"(echo "$DEBUGINFOD_URLS"; exec "$0" names)", scratch.path("app")});
    EXPECT_THAT(outcome.out, testing::StartsWith(url));
    EXPECT_LT(::accept(server.get(), nullptr, nullptr), 0);
}

} // namespace
} // namespace fragscope::test
