#include "engine/base/text.h"
#include "tests/heap/heap_image.h"
#include "tests/heap/shaped_heap.h"
#include "tests/import/made_dumps.h"
#include "tests/support/cli.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

class HeapInADump : public testing::TestWithParam<int> {
protected:
    HeapInADump() {
        for (const char* const command : {"scatter 9000 1500 2500 40 0", "scatter 9000 8 60 9 1",
                                          "threads 2 3000 1 900 9 1", "scatter 3 300000 300000 1 0", "leak 301 5000"}) {
            child.ask(command);
        }
        live = json({"heap", std::to_string(child.pid()), "--leaks"});
    }

    std::string gcore(Pid pid) const {
        runProgram({"gdb", "-batch", "-nx", "-p", std::to_string(pid), "-ex", "gcore " + scratch.path("core")});
        return scratch.path("core");
    }

    void expectAsLive(const std::string& dump) const {
        const Json heap = json({"heap", dump, "--leaks"});
        for (const char* const key : {"held_bytes", "live_bytes", "free_bytes", "block_count", "unread_bytes"}) {
            EXPECT_EQ(heap.at(key), live.at(key)) << key;
        }
        // More of a dump is searched for pointers, and in 32 bits other data can look like one.
        EXPECT_TRUE(isWithin(GetParam() == 32 ? 0.1 : 0.02, heap.at("leaked_bytes"), live.at("leaked_bytes")));
        EXPECT_TRUE(isWithin(0.02, heap.at("returnable_bytes"), live.at("returnable_bytes")));
        EXPECT_EQ(heap.at("resident_bytes"), nullptr);
        EXPECT_EQ(heap.at("is_estimate"), true);
        EXPECT_THAT(heap.at("assumptions").dump(), HasSubstr("estimates"));
        const Json types = json({"summary", dump, "--detail", "heap"}).at("types");
        EXPECT_GT(rowWhere(types, "type", "heap").at("committed_bytes"), 18'000'000);
    }

    Scratch scratch;
    ShapedHeap child{fmt::format("heap-shapes{}", GetParam()), {"env", "-C", scratch.path()}};
    Json live;
};

INSTANTIATE_TEST_SUITE_P(Bits, HeapInADump, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(HeapInADump, FromGcore) {
    const Json modules = json({"modules", std::to_string(child.pid())}).at("modules");
    const std::string core = gcore(child.pid());
    expectAsLive(core);

    const Json library = rowWhere(json({"modules", core}).at("modules"), "name", "libc.so.6");
    EXPECT_EQ(library.at("build_id"), rowWhere(modules, "name", "libc.so.6").at("build_id"));
    EXPECT_THAT(runProgram({"readelf", "-n", library.at("path")}).out,
                HasSubstr("ID: " + library.at("build_id").get<std::string>() + '\n'));
}

TEST_P(HeapInADump, FromTheKernel) {
    child.write("abort\n");
    child.finish();
    if (scratch.fileCount() == 0) {
        GTEST_SKIP() << "this machine's kernel puts cores elsewhere";
    }
    const std::string core = std::filesystem::directory_iterator(scratch.path())->path();
    expectAsLive(core);
    EXPECT_THAT(cli({"heap", core, "--leaks"}).out, HasSubstr("This is likely"));

    std::filesystem::resize_file(core, 10'000'000);
    EXPECT_THAT(complaint({"heap", core}), HasSubstr("not in the dump"));
}

TEST_P(HeapInADump, FromAMinidumpThatHoldsTheMemory) {
    const HeapImage image(child.pid());
    MadeMinidump dump = crashpadDump();
    dump.architecture = GetParam() == 32 ? 0 : 9;
    dump.modules.clear();
    dump.threads.clear();
    dump.otherStreams[0x47670009] = runProgram({"cat", fmt::format("/proc/{}/maps", child.pid())}).out;
    std::ranges::transform(image.pieces(), std::back_inserter(dump.memory), &DumpMemory::Piece::range);
    std::string bytes = dump.bytes();
    bytes.resize(MadeMinidump::contentsStart);
    expectAsLive(scratch.write("heap.dmp", bytes + image.bytes()));
}

TEST_P(HeapInADump, HasTextThatAReportHoldsOnlyOnRequest) {
    ChildProcess zoo({fmt::format("{}/heap-objects{}", FRAGSCOPE_TARGET_DIR, GetParam())});
    zoo.readLine();
    const std::string core = gcore(zoo.pid());
    const std::string secret = "A secret of some length, number 77";
    const Json texts = json({"strings", core, "--find", secret}).at("strings");
    ASSERT_FALSE(texts.empty());
    const Json liveTexts = json({"strings", std::to_string(zoo.pid()), "--find", secret}).at("strings");
    ASSERT_EQ(texts.size(), liveTexts.size());
    EXPECT_EQ(texts.back().at("start"), liveTexts.back().at("start"));

    ASSERT_EQ(cli({"report", core, "-o", scratch.path("plain.html")}).status, 0);
    EXPECT_THAT(readFile(scratch.path("plain.html")), testing::Not(testing::HasSubstr("A secret")));
    ASSERT_EQ(cli({"report", core, "--contents", "-o", scratch.path("full.html")}).status, 0);
    EXPECT_THAT(readFile(scratch.path("full.html")), testing::HasSubstr("Text in the blocks that pin the most"));
}

TEST_P(HeapInADump, NamesClassesOnlyFromTheVeryFileThatWasLoaded) {
    const std::string program = scratch.path("zoo");
    std::filesystem::copy(fmt::format("{}/heap-objects{}", FRAGSCOPE_TARGET_DIR, GetParam()), program);
    ChildProcess zoo({program});
    zoo.readLine();
    const std::string core = gcore(zoo.pid());
    zoo.finish();
    EXPECT_EQ(rowWhere(json({"heap", core}).at("kinds"), "name", "zoo::Cat").at("block_count"), 6000);

    std::string other = replaced(readFile(program), "3CatE", "3RatE");
    const std::string noteStart = std::string("\3\0\0\0GNU\0", 8);
    other.at(other.find(noteStart) + noteStart.size()) ^= 1;
    scratch.write("zoo", other);
    EXPECT_THAT(json({"heap", core}).at("kinds").dump(), testing::Not(HasSubstr("Rat")));
}

} // namespace
} // namespace fragscope::test
