#include "engine/analysis/findings/findings.h"
#include "engine/analysis/names/names.h"
#include "engine/base/units.h"
#include "tests/support/captures.h"
#include "tests/support/cli.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

bool isInstalled(const std::string& program) {
    return runProgram({"/bin/sh", "-c", R"(command -v "$0")", program}).status == 0;
}

/// The allocations with this label.
std::vector<Range> labelled(const Capture& capture, std::string_view label) {
    std::vector<Range> ranges;
    for (const RegionSpan span : allocationsOf(capture)) {
        if (capture.text(capture.regions()[span.first].label) == label) {
            ranges.push_back(capture.rangeOf(span));
        }
    }
    return ranges;
}

void expectNoFinding(const Capture& capture) {
    for (const Finding& finding : explain(capture, summarize(capture)).findings) {
        ADD_FAILURE() << finding.text;
    }
}

TEST(Runtimes, AJvmsMemoryIsNamedAndItHasNoFinding) {
    if (!isInstalled("javac")) {
        GTEST_SKIP() << "no JDK is installed";
    }
    const Scratch scratch;
    const std::string source = scratch.write("Idle.java", R"(
        public class Idle {
            public static void main(String[] arguments) throws Exception {
                Thread brief = new Thread(() -> {});
                brief.start();
                brief.join();
                Thread.sleep(200);
                System.out.println("ready");
                System.in.read();
            }
        })");
    ChildProcess jvm({"java", "-Xmx256m", "-Xlog:gc+heap+coops=debug", source});
    const std::string logged = jvm.readLine();
    while (jvm.readLine() != "ready") {
    }
    const CapturePtr capture = withNames(scanned(jvm.pid()));
    const Address heap = parseAddress(logged.substr(logged.find("0x"), 18)).value_or(0);
    EXPECT_EQ(RangeSet(labelled(*capture, "Java heap")).hull(), (Range{heap, heap + 256 * mebibyte})) << logged;
    EXPECT_FALSE(labelled(*capture, "JIT code").empty());
    EXPECT_THAT(labelled(*capture, "glibc arena"),
                testing::AllOf(testing::Not(testing::IsEmpty()),
                               testing::Each(testing::Property(&Range::size, 64 * mebibyte))));
    EXPECT_TRUE(labelled(*capture, "WebAssembly memory").empty());
    expectNoFinding(*capture);
}

TEST(Runtimes, NodesMemoryIsNamedAndItHasNoFinding) {
    if (!isInstalled("node")) {
        GTEST_SKIP() << "node is not installed";
    }
    ChildProcess node({"node", "-e", R"(
        globalThis.kept = [3, 10, 100].map(initial => new WebAssembly.Memory({initial}));
        let sum = 0;
        for (let i = 0; i < 1e7; ++i) sum += i;
        console.log(sum);
        process.stdin.resume();)"});
    node.readLine();
    const CapturePtr capture = withNames(scanned(node.pid()));
    std::vector<Bytes> pages;
    for (const Region& region : capture->regions()) {
        if (capture->text(region.label) == "WebAssembly memory" && region.state == State::Committed) {
            pages.push_back(region.range.size() / (64 * kibibyte));
        }
    }
    EXPECT_THAT(pages, testing::UnorderedElementsAre(3, 10, 100));
    EXPECT_FALSE(labelled(*capture, "JIT code").empty());
    expectNoFinding(*capture);
}

TEST(Runtimes, AShellAndFragscopeItselfHaveNoFinding) {
    ChildProcess shell({"/bin/sh", "-c", "echo ready; read line"});
    shell.readLine();
    EXPECT_EQ(cli({"explain", std::to_string(shell.pid()), "--check"}).status, 0);
    const Outcome itself =
        runProgram({"/bin/sh", "-c", R"(exec "$0" explain $$ --check)", productPath("fragscope-cli")});
    EXPECT_EQ(itself.status, 0) << itself.out;
    EXPECT_THAT(itself.out, testing::StartsWith("No finding."));
}

} // namespace
} // namespace fragscope::test
