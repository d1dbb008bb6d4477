#include "engine/base/units.h"
#include "tests/support/captures.h"
#include "tests/support/cli.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

class Cli : public testing::Test {
protected:
    Target target{targetWidths().front()};
    std::string pid = std::to_string(target.pid());
    Scratch scratch;
    std::string file = scratch.path("a capture é.fragscope");
};

TEST_F(Cli, ListHasTheTarget) {
    const Json row = rowWhere(json({"list"}).at("processes"), "pid", target.pid());
    expectKeys(row, {"name", "virtual_bytes", "resident_bytes"});
    EXPECT_EQ(row.at("bits"), targetWidths().front());
}

TEST_F(Cli, SummaryAgreesWithRegions) {
    const Json summary = json({"summary", pid});
    expectKeys(summary,
               {"os", "bits", "unusable_bytes", "largest_usable_bytes", "fragmentation", "module_count", "warnings"});
    std::array<Bytes, 2> usedAndFree{};
    std::string next = "0x0";
    std::size_t used = 0;
    const Json listing = json({"regions", pid});
    for (const Json& region : listing.at("regions")) {
        EXPECT_EQ(region.at("start"), std::exchange(next, region.at("end")));
        usedAndFree[region.at("state") == "free" ? 1 : 0] += region.at("size").get<Bytes>();
        used += region.at("state") == "free" ? 0 : 1;
    }
    EXPECT_EQ(summary.at("used_bytes"), usedAndFree[0]);
    EXPECT_EQ(summary.at("free_bytes"), usedAndFree[1]);
    EXPECT_EQ(summary.at("region_count"), used);
    EXPECT_EQ(summary.at("capture_count"), 1);
    EXPECT_TRUE(json({"summary", "pid:" + pid, "--detail", "layout"}).at("resident_bytes").is_null());
}

TEST_F(Cli, RegionsAndModulesNameALibrary) {
    const Target::Library library = target.loadLibrary();
    const Json region = rowWhere(json({"regions", pid}).at("regions"), "start", formatAddress(library.base));
    expectKeys(region, {"end", "size", "state", "role", "protection", "allocation_base", "allocation_protection"});
    EXPECT_EQ(region.at("kind"), "image");
    EXPECT_EQ(region.at("owner"), library.path);
    const Json module = rowWhere(json({"modules", pid}).at("modules"), "path", library.path);
    expectKeys(module, {"name", "size"});
    EXPECT_EQ(module.at("start"), formatAddress(library.base));
    EXPECT_THAT(cli({"modules", pid}).out, HasSubstr(library.path));
    EXPECT_THAT(cli({"modules", pid, "--csv"}).out, testing::StartsWith("name,path,start,end,size,"));
}

TEST_F(Cli, ASavedCaptureReportsAsTheProcessDid) {
    ASSERT_EQ(cli({"capture", pid, "-o", file}).status, 0);
    const Words layout{"SELECT start, end, state, type, protection, owner, label FROM memmap"};
    const Json live = json({"query", pid, layout[0]});
    target.kill();
    EXPECT_EQ(json({"query", file, layout[0]}), live);
    EXPECT_EQ(json({"query", "-", layout[0]}, readFile(file)), live);
}

TEST_F(Cli, DiffShowsWhatTheTargetDid) {
    const Range reservation = target.map(32 * mebibyte, "---");
    const Range dropped = target.map(4 * mebibyte, "r--");
    cli({"capture", pid, "-o", file});
    const Range added = target.map(8 * mebibyte);
    target.ask("unmap {} {}", dropped.start, dropped.size());
    target.ask("protect {} {} rw-", reservation.start, mebibyte);

    const Json diff = json({"diff", file, pid});
    EXPECT_EQ(diff.at("added_bytes"), added.size());
    EXPECT_EQ(diff.at("removed_bytes"), dropped.size());
    EXPECT_EQ(rowWhere(diff.at("changes"), "change", "added").at("end"), formatAddress(added.end));
    EXPECT_EQ(rowWhere(diff.at("changes"), "change", "removed").at("start"), formatAddress(dropped.start));
    EXPECT_EQ(rowWhere(diff.at("changes"), "change", "reprotected").at("detail"), "reserved to rw-");
    const Json owner = rowWhere(diff.at("owners"), "owner", "[private]");
    EXPECT_EQ(owner.at("delta_bytes"), 4 * mebibyte);
    EXPECT_EQ(owner.at("committed_delta_bytes"), 5 * mebibyte);
    expectKeys(owner, {"resident_delta_bytes"});
    EXPECT_THAT(cli({"diff", file, pid, "--only", "owners", "--csv"}).out, testing::StartsWith("owner,delta_bytes,"));
}

TEST_F(Cli, PicksOneOfAFilesCaptures) {
    CaptureInfo other = someInfo();
    other.process = {.pid = 43, .name = "helper"};
    save(file, {{fromMaps(""), "one"}, {fromMaps("", other), "two"}, {fromMaps(""), "three"}});
    const Json last = json({"summary", file});
    EXPECT_EQ(last.at("title"), "three");
    EXPECT_EQ(last.at("capture_count"), 3);
    EXPECT_THAT(last.at("warnings").dump(), HasSubstr("holds 2 processes"));
    EXPECT_EQ(json({"summary", file + "@2"}).at("title"), "two");
    EXPECT_EQ(json({"summary", file, "--process", "helper"}).at("title"), "two");
    EXPECT_EQ(json({"summary", file + "@2", "--process", "42"}).at("title"), "three");
    EXPECT_EQ(json({"query", file, "SELECT count(*) AS n FROM captures"}).at("rows").at(0).at("n"), 3);
    EXPECT_THAT(complaint({"summary", file + "@4"}), HasSubstr("has no capture 4: it holds 3 captures"));
    EXPECT_THAT(complaint({"summary", file, "--process", "x"}), HasSubstr("helper (pid 43), viewer (pid 42)"));
}

TEST_F(Cli, CapturingAFileAndAProcessAppends) {
    CaptureInfo twin = someInfo();
    twin.process.pid = 43;
    save(file, {{fromMaps(""), "one"}, {fromMaps("", twin), "two"}});
    EXPECT_EQ(json({"capture", file, pid, "--title", "three", "-o", file}).at("capture_count"), 3);
    EXPECT_EQ(cli({"query", file, "SELECT title FROM captures", "--csv"}).out, "title\r\none\r\ntwo\r\nthree\r\n");
    EXPECT_THAT(complaint({"summary", file, "--process", "viewer"}), HasSubstr("several processes named"));
}

TEST_F(Cli, OpensCapturesFromEitherSystem) {
    const std::string both = FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/1.fragscope";
    EXPECT_EQ(json({"summary", both + "@1"}).at("os"), "linux");
    EXPECT_EQ(json({"summary", both + "@3"}).at("large_address_aware"), true);
    const Json module = json({"modules", both + "@3"}).at("modules").at(0);
    EXPECT_EQ(module.at("name"), "game.exe");
    EXPECT_EQ(module.at("version"), "1.2.3.4");
}

TEST_F(Cli, ErrorsNameTheirCause) {
    EXPECT_THAT(complaint({"capture", pid, "-o", "-"}), HasSubstr("cannot go to standard output"));
    EXPECT_THAT(complaint({"summary", pid, "--process", "1"}), HasSubstr("this source is a live process"));
    EXPECT_THAT(complaint({"summary", "pid:4000000000"}), HasSubstr("There is no process 4000000000"));
    EXPECT_THAT(complaint({"summary", "pid:x"}), HasSubstr("not a possible pid"));
    EXPECT_THAT(complaint({"summary", "no-such-\x1b-name"}),
                HasSubstr(R"(no file or process named "no-such-\x1b-name")"));
    EXPECT_THAT(complaint({"summary", file}), HasSubstr("No such file"));
    EXPECT_THAT(complaint({"summary", "-"}, "hello"), HasSubstr("Standard input is not a fragscope capture file"));
    EXPECT_THAT(complaint({"summary", pid, "--detail", "all"}), HasSubstr("layout,counters"));
    EXPECT_THAT(complaint({"summary", pid, "--json", "--csv"}), HasSubstr("exclude each other"));
    EXPECT_THAT(complaint({"query", pid, "DELETE FROM memmap"}), HasSubstr("read-only"));
    EXPECT_THAT(complaint({"capture", pid}), HasSubstr("--output is required"));
    EXPECT_THAT(complaint({}), HasSubstr("Name a command"));
}

TEST_F(Cli, AFailedCaptureLeavesTheOldFile) {
    scratch.write("kept", "precious");
    complaint({"capture", pid, "pid:4000000000", "-o", scratch.path("kept")});
    EXPECT_EQ(readFile(scratch.path("kept")), "precious");
}

#ifdef __linux__
TEST_F(Cli, ANameMustMatchOneProcessAndAFileWinsOverIt) {
    const std::string name = "twin" + pid;
    target.ask("name {}", name);
    EXPECT_EQ(json({"summary", name}).at("pid"), target.pid());

    save(scratch.path(name), {{fromMaps("")}});
    const auto inScratch = [&](const std::string& source) {
        return Json::parse(
            runProgram({"env", "-C", scratch.path(), productPath("fragscope-cli"), "summary", source, "--json"}).out);
    };
    EXPECT_EQ(inScratch(name).at("pid"), 42);
    EXPECT_EQ(inScratch("name:" + name).at("pid"), target.pid());

    Target twin;
    twin.ask("name {}", name);
    EXPECT_THAT(complaint({"summary", name}), HasSubstr("2 processes are named"));
}

TEST_F(Cli, RunningOutOfRoomLeavesTheOldFileWhole) {
    cli({"capture", pid, "-o", file});
    const std::string before = readFile(file);
    const Outcome outcome =
        runProgram({"prlimit", "--fsize=8192", productPath("fragscope-cli"), "capture", pid, "-o", file});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("The existing file is unchanged"));
    EXPECT_EQ(readFile(file), before);
    EXPECT_EQ(scratch.fileCount(), 1);
}

TEST_F(Cli, SavesThroughALinkIntoAPrivateFile) {
    namespace fs = std::filesystem;
    scratch.write("real", "");
    fs::create_symlink("real", scratch.path("link"));
    cli({"capture", pid, "-o", scratch.path("link")});
    EXPECT_TRUE(fs::is_symlink(scratch.path("link")));
    EXPECT_EQ(loadAll(scratch.path("real")).size(), 1);
    EXPECT_EQ(fs::status(scratch.path("real")).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}
#endif

TEST(Usage, NamesTheMistake) {
    EXPECT_THAT(complaint({"sumary", "1"}), testing::HasSubstr(R"("sumary" is not a command)"));
    EXPECT_THAT(complaint({"trace", "-o", "x", "./program"}), testing::HasSubstr("goes after --"));
    EXPECT_THAT(complaint({"capture", FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/1.fragscope", "-o", ""}),
                testing::HasSubstr("its name is empty"));
}

} // namespace
} // namespace fragscope::test
