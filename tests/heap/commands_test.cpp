#include "tests/heap/shaped_heap.h"
#include "tests/support/captures.h"
#include "tests/support/cli.h"
#include "tests/support/demo.h"
#include "tests/support/scratch.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

class HeapCommands : public testing::Test {
protected:
    std::string saved(const ChildProcess& process, const char* name) const {
        EXPECT_EQ(cli({"capture", std::to_string(process.pid()), "--detail", "heap", "-o", scratch.path(name)}).status,
                  0);
        return scratch.path(name);
    }

    Scratch scratch;
    ShapedHeap child;
    std::string pid = std::to_string(child.pid());
};

TEST_F(HeapCommands, TheReportHasItsKeysAndItsPartsAddUp) {
    child.ask("threads 2 3000 1 900 9 1");
    const Bytes direct = child.ask("untouched 1000000").direct;
    const Json heap = json({"heap", pid, "--leaks"});
    expectKeys(heap, {"block_count", "findings", "histogram", "pins", "resident_bytes", "returnable_bytes",
                      "pinned_bytes", "leaked_bytes", "leaks"});
    EXPECT_EQ(heap.at("basis"), "read");
    const Json& allocator = heap.at("allocators").at(0);
    EXPECT_EQ(allocator.at("name"), "glibc");
    EXPECT_EQ(allocator.at("depth"), "blocks");
    EXPECT_EQ("glibc " + allocator.at("version").get<std::string>() + '\n',
              runProgram({"getconf", "GNU_LIBC_VERSION"}).out);
    EXPECT_EQ(allocator.at("direct_bytes"), direct);
    Bytes held = direct;
    for (const Json& arena : heap.at("arenas")) {
        held += arena.at("live_bytes").get<Bytes>() + arena.at("free_bytes").get<Bytes>() +
                arena.at("unread_bytes").get<Bytes>();
    }
    EXPECT_EQ(heap.at("held_bytes"), held);
    expectKeys(heap.at("kinds").at(0), {"name", "block_count", "live_bytes", "pinned_bytes"});
}

TEST_F(HeapCommands, BlocksAreListedAtThePointersThatMallocReturned) {
    const Address small = child.ask("untouched 777").result;
    const Address large = child.ask("untouched 7777777").result;
    const Json blocks = json({"heap", pid, "--blocks"}).at("blocks");
    EXPECT_EQ(rowWhere(blocks, "start", fmt::format("{:#x}", small)).at("size"), 800);
    EXPECT_GT(rowWhere(blocks, "start", fmt::format("{:#x}", large)).at("size"), 7'777'777);
    EXPECT_EQ(json({"heap", pid, "--blocks", "--leaks"}).at("blocks").size(), 0);
}

TEST_F(HeapCommands, AFileKeepsAllButTheSingleBlocks) {
    child.ask("scatter 9000 1500 2500 40 0");
    child.ask("threads 2 3000 1 900 9 1");
    child.ask("leak 301 5000");
    const CapturePtr capture = withHeapOf(child.pid(), LeakCheck::Yes);
    save(scratch.path("a.fragscope"), {{capture}});
    const CapturePtr loaded = chosenOf(scratch.path("a.fragscope"));
    Heap expected = *capture->heap();
    expected.blocks = nullptr;
    EXPECT_TRUE(*loaded->heap() == expected);
    EXPECT_TRUE(*loaded->pages() == *capture->pages());

    const std::string file = saved(child, "b.fragscope");
    const Json differences = Json::diff(json({"heap", file, "--leaks"}), json({"heap", pid, "--leaks"}));
    for (const Json& difference : differences) {
        EXPECT_THAT(difference.at("path"), testing::StartsWith("/findings/0/ranges")) << "where the leaked blocks are";
    }
    EXPECT_EQ(json({"explain", file}).at("findings").size(), 2);
    EXPECT_THAT(complaint({"heap", file, "--blocks"}), HasSubstr("live process"));
}

TEST_F(HeapCommands, AFileGrowsWithThePagesAndNotWithTheBlocks) {
    const auto small = std::filesystem::file_size(saved(child, "small.fragscope"));
    child.ask("scatter 1000000 8 100 2 1");
    EXPECT_LT(std::filesystem::file_size(saved(child, "large.fragscope")) - small, 4 * 20'000);
}

TEST_F(HeapCommands, NoContentsOfABlockReachAFileOrAReport) {
    ChildProcess zoo({FRAGSCOPE_TARGET_DIR "/heap-objects64"});
    zoo.readLine();
    const std::string everything =
        readFile(saved(zoo, "zoo.fragscope")) + json({"heap", std::to_string(zoo.pid()), "--blocks"}).dump();
    EXPECT_NE(everything.find("zoo::Cat"), std::string::npos);
    EXPECT_EQ(everything.find("A secret"), std::string::npos);
}

TEST_F(HeapCommands, ARecordingAndAnotherMachineGiveTheSameFigures) {
    child.ask("scatter 9000 1500 2500 40 0");
    const std::string file = scratch.path("recording.fragscope");
    ASSERT_EQ(cli({"record", pid, "--detail", "heap", "--every", "10ms", "--for", "50ms", "-o", file}).status, 0);
    EXPECT_EQ(json({"heap", file + "@1"}), json({"heap", pid}));
    EXPECT_EQ(json({"heap", pid, "--leaks", "--via", productPath("fragscope-cli")}), json({"heap", pid, "--leaks"}));
}

TEST_F(HeapCommands, ADiffTellsALeakFromFragmentation) {
    DemoProcess leak("", {"heap-leak"});
    const std::string beforeLeak = saved(leak, "1.fragscope");
    leak.stepToTheEnd();
    const Words leaking{"diff", beforeLeak, std::to_string(leak.pid())};
    const Json heap = json(leaking).at("heap");
    EXPECT_TRUE(isWithin(0.001, heap.at("live_delta_bytes"), Bytes{20'000} * 1024));
    EXPECT_EQ(heap.at("kinds").at(0).at("name"), "fragscope::demo::Thumbnail");
    EXPECT_EQ(heap.at("kinds").at(0).at("delta_bytes"), 20'000 * 1024);
    EXPECT_THAT(cli(leaking).out, HasSubstr("a leak or more data"));

    const std::string beforeHoles = saved(child, "2.fragscope");
    child.ask("scatter 9000 1500 2500 40 0");
    const Words fragmenting{"diff", beforeHoles, saved(child, "3.fragscope")};
    EXPECT_GT(json(fragmenting).at("heap").at("free_delta_bytes"), 16'000'000);
    EXPECT_THAT(cli(fragmenting).out, HasSubstr("fragmentation, not a leak"));
    const Json oneSided = json({"diff", beforeHoles, pid, "--detail", "pages"});
    EXPECT_FALSE(oneSided.contains("heap"));
    EXPECT_THAT(oneSided.at("warnings").dump(), HasSubstr("Only one side has a heap"));
}

TEST_F(HeapCommands, SqlHasTheHeapAndTheFindings) {
    child.ask("scatter 20000 2000 2000 40 0");
    const auto first = [&](const char* statement) { return json({"query", pid, statement}).at("rows").at(0).at("it"); };
    const Json heap = json({"heap", pid});
    EXPECT_EQ(first("SELECT returnable_bytes AS it FROM allocators"), heap.at("returnable_bytes"));
    EXPECT_EQ(first("SELECT sum(live_bytes) AS it FROM Arenas"), heap.at("live_bytes"));
    EXPECT_EQ(first("SELECT sum(block_count) AS it FROM kinds"), heap.at("block_count"));
    EXPECT_EQ(first("SELECT id AS it FROM findings"), "heap-holes");
    EXPECT_EQ(first("SELECT count(site) AS it FROM call_sites"), 0);
}

TEST_F(HeapCommands, WithoutPermissionTheMapStillOpens) {
    const auto denied = [&](Words words) {
        words.insert(words.begin(), {"env", fmt::format("LD_PRELOAD={}/libdeny-memory.so", FRAGSCOPE_TARGET_DIR),
                                     "ASAN_OPTIONS=verify_asan_link_order=0", productPath("fragscope-cli")});
        return runProgram(words);
    };
    const Outcome heap = denied({"heap", pid});
    EXPECT_EQ(heap.status, 2);
    EXPECT_THAT(heap.err, HasSubstr("debugger's permission"));
    const Outcome explanation = denied({"explain", pid});
    EXPECT_EQ(explanation.status, 0);
    EXPECT_THAT(explanation.out, HasSubstr("malloc holds was not judged"));
    EXPECT_THAT(explanation.err, HasSubstr("debugger's permission"));
    EXPECT_EQ(Json::parse(denied({"summary", pid, "--detail", "heap", "--json"}).out).at("detail"), "pages");
}

TEST_F(HeapCommands, ATracedHeapHasTheSameFiguresAndLosesItsPinsInATrim) {
    const std::string program = FRAGSCOPE_TARGET_DIR "/heap-shapes64";
    const auto trace = [&](const char* name, const std::string& input) {
        EXPECT_EQ(cli({"trace", "--heap", "-o", scratch.path(name), "--", program}, input).status, 0);
        return json({"heap", scratch.path(name)});
    };
    const std::string shape = "scatter 20000 2000 2000 100 0\n";
    const Json pinned = trace("pinned.fragscope", shape);
    child.ask(shape.substr(0, shape.size() - 1));
    EXPECT_EQ(pinned.at("basis"), "trace");
    EXPECT_EQ(pinned.at("allocators").at(0).at("name"), "glibc");
    EXPECT_TRUE(isWithin(0.02, pinned.at("returnable_bytes"), json({"heap", pid}).at("returnable_bytes")));
    EXPECT_EQ(pinned.at("findings").at(0).at("id"), "heap-pinned");

    const Json trimmed = trace("trimmed.fragscope", shape + "trim\n");
    EXPECT_EQ(trimmed.at("findings").size(), 0);
    EXPECT_LT(trimmed.at("returnable_bytes"), 64 * kibibyte);

    const Json sites = json({"diff", scratch.path("pinned.fragscope@1"), scratch.path("pinned.fragscope")})
                           .at("heap")
                           .at("call_sites");
    EXPECT_EQ(sites.at(0).at("delta_bytes"), pinned.at("live_bytes"));
}

} // namespace
} // namespace fragscope::test
