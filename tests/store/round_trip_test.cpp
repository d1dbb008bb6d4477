#include "engine/analysis/names/names.h"
#include "engine/model/capture_builder.h"
#include "engine/model/heap.h"
#include "engine/query/query.h"
#include "engine/store/database/schema.h"
#include "engine/store/reader/capture_reader.h"
#include "tests/support/child_process.h"
#include "tests/support/generators.h"
#include "tests/support/scratch.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sqlite3.h>

namespace fragscope::test {
namespace {

bool same(const TitledCapture& one, const TitledCapture& other) {
    const auto meaningsIn = [](const Capture& capture) {
        std::string text;
        for (const Region& region : capture.regions()) {
            const auto [kind, shape] = capture.meaningOf(region.label);
            text += std::string(nameOf(kind)) + capture.text(shape);
        }
        return text;
    };
    return meaningsIn(*one.capture) == meaningsIn(*other.capture) && one.title == other.title &&
           one.capture->info() == other.capture->info() && spellOut(*one.capture) == spellOut(*other.capture);
}

std::int64_t rowCount(const std::string& path, std::string_view table) {
    const sql::Database database(path, sql::Database::Mode::ReadOnly);
    auto count = database.prepare(fmt::format("SELECT count(*) FROM {}", table));
    count.step();
    return count.next<std::int64_t>();
}

/// Reads a view twice: as another SQLite program would, and through fragscope's own query.
std::pair<std::string, std::string> bothWays(const std::string& path, const std::string& view) {
    std::pair<std::string, std::string> texts;
    const sql::Database database(path, sql::Database::Mode::ReadOnly);
    auto rows = database.prepare("SELECT * FROM " + view);
    while (rows.step()) {
        for (int i = 0; i < sqlite3_column_count(rows.handle()); ++i) {
            const bool isReal = sqlite3_column_type(rows.handle(), i) == SQLITE_FLOAT;
            const std::string real = isReal ? fmt::format("{:.9f}", sqlite3_column_double(rows.handle(), i)) : "";
            const std::string text = rows.nextText();
            texts.first += fmt::format("{}={}\n", sqlite3_column_name(rows.handle(), i), isReal ? real : text);
        }
    }
    Progress progress;
    const Table table = valueOf(runQuery({loadAll(path).back().capture, valueOf(CaptureReader::open(path)).entries()},
                                         "SELECT * FROM " + view, progress));
    for (std::size_t row = 0; row < table.rowCount; ++row) {
        for (const Column& column : table.columns) {
            const Cell cell = column.cell(row);
            const auto* const real = std::get_if<double>(&cell.value());
            const std::string number =
                real ? fmt::format("{:.9f}", *real) : displayText(cell.isNull() ? Cell("") : cell, Format::Number);
            texts.second += fmt::format("{}={}\n", column.key, cell.text() ? *cell.text() : number);
        }
    }
    return texts;
}

RC_GTEST_PROP(CaptureFile, SaveThenLoadIsEqual, ()) {
    std::vector<TitledCapture> captures(anyBetween(1, 4));
    for (std::size_t i = 0; i < captures.size(); ++i) {
        const bool repeats = i > 0 && anyBetween(0, 3) == 0;
        captures[i] = {repeats ? captures[anyBetween(0, i - 1)].capture : anySmallCapture(),
                       std::string(anyBetween(0, 2), '\xe9')};
    }
    captures.insert(captures.begin() + static_cast<std::ptrdiff_t>(anyBetween(0, captures.size())), {anyCapture()});
    const Scratch scratch;
    save(scratch.path("file"), captures);
    RC_ASSERT(std::ranges::equal(loadAll(scratch.path("file")), captures, same));
}

RC_GTEST_PROP(CaptureFile, ItsViewsShowWhatQueryShows, ()) {
    const Scratch scratch;
    save(scratch.path("file"), {{anySmallCapture(), "first"}, {anyCapture()}});
    for (const char* const view : {"memmap", "captures"}) {
        const auto [inFile, inQuery] = bothWays(scratch.path("file"), view);
        RC_ASSERT(inFile == inQuery);
    }
}

TEST(CaptureFile, StoresAnUnchangedRegionOnceForEachKeyframe) {
    std::vector<TitledCapture> captures(capturesPerKeyframe + 2);
    for (std::size_t i = 0; i < captures.size(); ++i) {
        captures[i] = {
            fromMaps(fmt::format("10000-20000 r-xp 0 08:01 1 /app\n30000-{:x} rw-p 0 00:00 0", 0x31000 + i * 0x1000))};
    }
    const Scratch scratch;
    save(scratch.path("file"), captures);
    EXPECT_EQ(rowCount(scratch.path("file"), "regions"), captures.size() + 2);
    EXPECT_EQ(rowCount(scratch.path("file"), "modules"), 2);
    EXPECT_TRUE(std::ranges::equal(loadAll(scratch.path("file")), captures, same));
}

// Files that users saved must open for ever. Never rewrite one of these: add another.
std::vector<TitledCapture> expectFormatOpens(int version) {
    const std::string path = fmt::format(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/{}", version);
    std::vector<TitledCapture> captures = loadAll(path + ".fragscope");
    std::string text;
    for (const auto& [capture, title] : captures) {
        text += fmt::format("# {} of {}\n{}", title, capture->process().name, spellOut(*capture));
    }
    EXPECT_EQ(text, readFile(path + ".txt"));
    return captures;
}

MemoryFacts someMemoryFacts() {
    return {.totals = {{std::nullopt, std::nullopt, std::nullopt, std::nullopt, 1000, 8192, 3 * mebibyte}},
            .group = MemoryGroup{GroupKind::CgroupV2,
                                 "/pods/web",
                                 {{256 * mebibyte, unlimited, 240 * mebibyte, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}},
                                 {{77, "side car", mebibyte}}},
            .openFiles = {{"memfd:frame-*", 3, 3 * mebibyte}},
            .workers = {{43, 42, 8192, 4096, {{{0x100000, 0x108000}, 8192}}}, {44, 42}}};
}

TEST(CaptureFile, OpensFormatVersion9) {
    const auto sitesAt = [](const std::string& capture) {
        const std::string file = FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/9.fragscope@" + capture;
        return runProgram({productPath("fragscope-cli"), "heap", file, "--csv"}).out;
    };
    EXPECT_EQ(sitesAt("2"), "size,count,site,stack\r\n18368,8,(older than the trace),(older than the trace)\r\n"
                            "7003,1,work (server.c:7),work (server.c:7) < main (server.c:12)\r\n");
    EXPECT_THAT(sitesAt("3"), testing::HasSubstr("7002,1,serve (server.c:6),pool_get (server.c:5) < serve"));
}

TEST(CaptureFile, OpensFormatVersion8) {
    const HeapPtr heap = loadAll(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/8.fragscope").at(0).capture->heap();
    ASSERT_EQ(heap->allocators.size(), 3);
    EXPECT_TRUE(heap->allocators[2] == (Allocator{AllocatorName::HotSpot, "8u402", HeapDepth::Recognised, 0,
                                                  "The heap of the CMS collector is not read."}));
    EXPECT_TRUE(heap->kinds.back() == (BlockKind{KindBasis::Type, "game::Level", {}, {3, 144, 0x100}, {}, 1}));
}

TEST(CaptureFile, OpensFormatVersion7) {
    const std::vector<TitledCapture> captures = loadAll(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/7.fragscope");
    ASSERT_EQ(captures.size(), 3);
    const CaptureInfo& log = captures[0].capture->info();
    EXPECT_TRUE(log.failure == (StatedFailure{FailedStep::Commit, 512 * mebibyte}));
    EXPECT_EQ(log.host[HostFigure::AvailableRam], mebibyte);
    EXPECT_EQ(captures[0].capture->regions().size(), 10);
    EXPECT_TRUE(captures[1].capture->info().failure ==
                (StatedFailure{.step = FailedStep::Place, .range = {0x1ffff000, 0x40000000}}));
    const StatedSummary expected{
        1536 * mebibyte, gibibyte, 0x1fff0000,
        24 * mebibyte,   250,      {{"<unknown>", 1280 * mebibyte}, {"Image", 256 * mebibyte}}};
    EXPECT_TRUE(captures[2].capture->info().statedSummary == expected);
}

TEST(CaptureFile, OpensFormatVersion6) {
    const CapturePtr capture = expectFormatOpens(6).front().capture;
    EXPECT_TRUE(capture->info().memory == someMemoryFacts());
    EXPECT_EQ(capture->process().parentPid, 7U);
    EXPECT_EQ(capture->process().isFork, true);
    const auto reader = valueOf(CaptureReader::open(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/6.fragscope"));
    EXPECT_EQ(reader.entries().front().readings[Gauge::Proportional], 22 * kibibyte);
    EXPECT_EQ(reader.entries().front().readings[gaugeOf(Part::SharedMemory)], 8 * kibibyte);
}

TEST(CaptureFile, OpensFormatVersion5) {
    Heap expected{.allocators = {{AllocatorName::Glibc, "2.36", HeapDepth::Blocks, 8}},
                  .arenas = {{0, ArenaRole::Main, 0x20040, {0x8000, 0x1100, 0x1000, 0x40, 3, 0x7000, 0x4000, 0x1f00}}},
                  .spans = {{{0x100000, 0x108000}, 0}},
                  .runs = {{0x100000, 1, 4096},
                           {0x101000, 4, 0, PageUse::Returnable},
                           {0x105000, 1, 256},
                           {0x106000, 1, 0, PageUse::Pinned},
                           {0x107000, 1, 0, PageUse::Unread}},
                  .kinds = {{KindBasis::Class, "game::Level", {}, {2, 256, 0xf00}, {1, 128, 0x700}},
                            {KindBasis::Size, "", {4096, 5120}, {1, 4096}}},
                  .pins = {{{0x105000, 0x105080}, 0, 0x800}},
                  .breaks = {{0x107008, BreakPlace::Chain}},
                  .leaks = LeakSearch{false, 4096},
                  .wasBusy = true,
                  .spread = 64};
    countIn(expected.liveSizes, 4096);
    countIn(expected.holeSizes, 0x4000);
    const std::vector<TitledCapture> captures = expectFormatOpens(5);
    EXPECT_TRUE(*captures.front().capture->heap() == expected);
    EXPECT_EQ(captures.front().capture->pages()->resident(), RangeSet({{0x100000, 0x107000}}));
    EXPECT_EQ(captures.back().capture->pages(), nullptr) << "as from a dump";
    EXPECT_TRUE(captures.back().capture->heap()->isEstimate);
}

TEST(CaptureFile, OpensFormatVersion4) {
    const std::vector<TitledCapture> captures = expectFormatOpens(4);
    EXPECT_EQ(captures.front().capture->info().warnings.at(0).code, WarningCode::InferredAddressSpace);
    const std::string file = FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/4.fragscope";
    const std::vector<ListedCapture> listed = valueOf(CaptureReader::open(file)).listed();
    ASSERT_EQ(listed.size(), 3);
    EXPECT_EQ(listed[1].side, 0);
    EXPECT_EQ(listed[2].side, 1);
    EXPECT_EQ(captures.at(listed[2].number - 1).title, "the end");
    EXPECT_THAT(runProgram({productPath("fragscope-cli"), "heap", file, "--blocks"}).out,
                testing::HasSubstr("grow (pool.h:12)"));
}

TEST(CaptureFile, LabelsThatWereSavedAsWordsAloneGiveTheSameFindings) {
    std::string maps;
    for (Address start = 0x100'0000; start < 0xff00'0000; start += 0x100'0000) {
        maps += fmt::format("{:x}-{:x} rw-p 0 00:00 0\n", start, start + 0xf0'0000);
    }
    const CapturePtr named = withNames(fromMaps(maps));
    const Scratch scratch;
    save(scratch.path("file"), {{named}});
    const auto explained = [&] {
        return runProgram({productPath("fragscope-cli"), "explain", scratch.path("file")}).out;
    };
    const std::string before = explained();
    ASSERT_THAT(before, testing::HasSubstr("repeats of 15 MiB"));
    sql::Database(scratch.path("file"), sql::Database::Mode::Create)
        .execute("UPDATE regions SET label_kind_id = NULL, shape_id = NULL");
    EXPECT_EQ(explained(), before);
}

TEST(CaptureFile, OpensFormatVersion3) {
    expectFormatOpens(3);
    const auto report = [](const char* command, const char* option) {
        const char* const file = FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/3.fragscope";
        return runProgram({productPath("fragscope-cli"), command, file, option, "--csv"});
    };
    const Outcome blocks = report("heap", "--blocks");
    EXPECT_EQ(blocks.out,
              "start,size,site,stack,inferred\r\n"
              "0x300000,300,grow (pool.h:12),grow (pool.h:12) < load_level (game.cpp:88) < main (main.cpp:7),yes\r\n");
    EXPECT_THAT(blocks.err, testing::AllOf(testing::HasSubstr("A note."), testing::HasSubstr("lost 2 events")));
    EXPECT_THAT(report("events", "--calls").out,
                testing::HasSubstr("mmap,42,1970-01-01T00:00:01.500Z,map,0x200000,2097152,grow"));
    EXPECT_THAT(report("explain", "--check").out,
                testing::AllOf(testing::HasSubstr("1 PiB failed in main (main.cpp:7)"), testing::HasSubstr("3 times")));
}

TEST(CaptureFile, OpensFormatVersion2) {
    const CaptureInfo info = expectFormatOpens(2).front().capture->info();
    EXPECT_EQ(info.process.commandLine, "viewer --open");
    EXPECT_EQ(info.limits.hugePages, HugePageMode::WhenAsked);
    EXPECT_EQ(info.usage.resident, 3 * mebibyte);
    EXPECT_EQ(info.failure.value_or(StatedFailure()).size, mebibyte);
    EXPECT_EQ(info.kernelRanges.size(), 1);
    EXPECT_EQ(
        runProgram({productPath("fragscope-cli"), "export", FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/2.fragscope"})
            .out,
        "time,viewer (42),total_bytes,available_bytes,load_percent\r\n"
        "1970-01-01 00:00:01.000,4096,900,800,11\r\n"
        "1970-01-01 00:00:02.000,4096,900,700,22\r\n"
        "1970-01-01 00:00:03.000,,900,600,33\r\n");
}

TEST(CaptureFile, OpensFormatVersion1) {
    const std::vector<TitledCapture> captures = expectFormatOpens(1);
    EXPECT_EQ(captures.front().capture->info().time, someInfo().time);
    EXPECT_EQ(captures.front().capture->limits(), someInfo().limits);
    EXPECT_EQ(captures.back().capture->process().os, Os::Windows);
}

} // namespace
} // namespace fragscope::test
