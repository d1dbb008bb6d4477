// The runtimes that are named, and not looked into.

#include "tests/heap/runtime_checks.h"

#include <filesystem>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

void expectRecognised(const ChildProcess& child, const std::string& name, const char* owner, const char* tool) {
    const std::string id = std::to_string(child.pid());
    const Json allocator = allocatorOf(id, name);
    ASSERT_FALSE(allocator.empty()) << name;
    EXPECT_EQ(allocator.at("depth"), "recognised");
    EXPECT_EQ(allocator.at("held_bytes"), nullptr);
    const Json unseen = json({"explain", id}).at("unseen");
    ASSERT_FALSE(unseen.empty()) << name;
    EXPECT_THAT(unseen.at(0).dump(), testing::AllOf(HasSubstr(owner), HasSubstr(tool)));
}

TEST(Recognised, MimallocAndTcmalloc) {
    for (const auto& [library, name, tool] : {std::array{"libmimalloc.so", "mimalloc", "mi_stats_print"},
                                              std::array{"libtcmalloc_minimal.so.4", "tcmalloc", "MallocExtension"}}) {
        ShapedHeap child("heap-shapes64", {"env", std::string("LD_PRELOAD=") + library});
        child.ask("scatter 40000 1000 1000 1 0");
        // mimalloc 3 may ask for no particular address, and then nothing tells its memory from any other.
        const bool isNamed =
            cli({"modules", std::to_string(child.pid())}).out.find("libmimalloc.so.3") == std::string::npos;
        expectRecognised(child, name, isNamed ? (std::string(name) + " heap").c_str() : name, tool);
    }
}

TEST(Recognised, V8) {
    ChildProcess node(
        {"node", "-e", "kept = Array.from({length: 2e6}, (_, i) => ({i})); console.log(); process.stdin.resume()"});
    node.readLine();
    expectRecognised(node, "v8", "V8 heap", "process.memoryUsage");
}

TEST(Recognised, Go) {
    const std::string program = FRAGSCOPE_TEST_SOURCE_DIR "/../build/servers/usr/bin/prometheus-node-exporter";
    if (!std::filesystem::exists(program)) {
        GTEST_SKIP() << "./dev test linux unpacks a Go program";
    }
    ChildProcess exporter({"sh", "-c", R"(exec "$0" --web.listen-address=127.0.0.1:0 2>&1)", program});
    exporter.readLine();
    const Json go = allocatorOf(std::to_string(exporter.pid()), "go");
    EXPECT_EQ(go.value("depth", ""), "recognised");
    EXPECT_THAT(go.value("version", ""), testing::StartsWith("1."));
}

class RecognisedRuntime : public testing::Test {
protected:
    void SetUp() override {
        if (std::getenv("FRAGSCOPE_RUNTIMES") == nullptr) {
            GTEST_SKIP() << "./dev test runtimes has it";
        }
    }
};

TEST_F(RecognisedRuntime, FreeThreadedPython) {
    Python python({runtimePrograms("free-threaded", "python3").at(0)});
    python.run("kept = [str(i) for i in range(1000000)]");
    expectRecognised(python, "pymalloc", "free-threaded", "tracemalloc");
}

TEST_F(RecognisedRuntime, DotNet) {
    ChildProcess shell(
        {"env", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
         "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", runtimePrograms("dotnet", "pwsh").at(0), "-NoProfile", "-Command",
         "$kept = foreach ($i in 1..4000) { [string]::new('x', 20000) }; 'done'; [Console]::In.ReadLine()"});
    shell.readLine();
    expectRecognised(shell, "dotnet", ".NET heap", "GetGCMemoryInfo");
}

TEST_F(RecognisedRuntime, GoWithItsHeapAtARandomAddress) {
    const Scratch scratch;
    const std::string source = scratch.write("keep.go", R"(
        package main
        import "fmt"
        var kept [][]byte
        func main() {
            for len(kept) < 90000 { kept = append(kept, append(make([]byte, 0, 1000), 1)) }
            fmt.Println("done")
            fmt.Scanln()
        })");
    const std::string program = scratch.path("keep");
    ASSERT_EQ(runProgram({runtimePrograms("go", "go").at(0), "build", "-ldflags=-s", "-o", program, source}).status, 0);
    ChildProcess child({program});
    child.readLine();
    expectRecognised(child, "go", "Go heap", "ReadMemStats");
}

/// Builds and starts a stripped C program that keeps 40,000 blocks of 1 KiB.
std::unique_ptr<ChildProcess> startKeeper(const Scratch& scratch, const char* compiler, const Words& flags = {}) {
    const std::string source = scratch.write("keep.c", R"(
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        int main(void) {
            for (int i = 0; i < 40000; ++i) memset(malloc(1024), 1, 1024);
            puts("done");
            fflush(stdout);
            return getchar();
        })");
    Words command{compiler, "-s", source, "-o", scratch.path("keep")};
    command.insert(command.end(), flags.begin(), flags.end());
    EXPECT_EQ(runProgram(command).status, 0);
    auto child = std::make_unique<ChildProcess>(Words{scratch.path("keep")});
    child->readLine();
    return child;
}

TEST_F(RecognisedRuntime, Musl) {
    const Scratch scratch;
    expectRecognised(*startKeeper(scratch, "musl-gcc"), "musl", "musl heap", "no statistics");
}

TEST_F(RecognisedRuntime, JemallocThatIsLinkedInAndExportsNothing) {
    const Scratch scratch;
    const auto child =
        startKeeper(scratch, "gcc", {"-Wl,--exclude-libs,ALL", "-l:libjemalloc_pic.a", "-lm", "-lstdc++"});
    const Json jemalloc = allocatorOf(std::to_string(child->pid()), "jemalloc");
    EXPECT_TRUE(isWithin(0.02, jemalloc.at("live_bytes"), 40000 * kibibyte));
}

} // namespace
} // namespace fragscope::test
