#include "engine/os/linux/file_descriptor.h"
#include "tests/trace/traced_run.h"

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
    std::string sites() const { return TracedRun({}, {scratch.path("app"), "names"}).events().at("mappings").dump(); }

    Scratch scratch;
};

TEST_F(DebugFiles, ALinkedFileIsUsedOnlyWhileItsChecksumAgrees) {
    split("--remove-section=.note.gnu.build-id");
    EXPECT_THAT(sites(), HasSubstr("traced.cpp"));
    scratch.write("app.debug", readFile(scratch.path("app.debug")) + "of another build");
    EXPECT_THAT(sites(), testing::Not(HasSubstr("traced.cpp")));
}

TEST_F(DebugFiles, NoServerIsAskedForOneThatIsMissingAndTheProgramKeepsItsEnvironment) {
    split("");
    EXPECT_THAT(sites(), HasSubstr("traced.cpp"));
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
