#include "engine/query/query.h"
#include "engine/report/writers/writers.h"
#include "engine/store/database/sqlite.h"
#include "tests/support/captures.h"
#include "tests/support/scratch.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sqlite3.h>

#include <future>
#include <sstream>
#include <thread>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

Result<Table> query(const std::string& statement, const QueryLimits& limits = {}) {
    const CapturePtr capture = fromMaps(R"(
10000-12000 r-xp 0 08:01 1 /lib/it's.so
12000-13000 rw-p 2000 08:01 1 /lib/it's.so
20000-24000 rw-p 0 00:00 0 [heap])");
    Progress progress;
    return runQuery({capture, {entryFor({capture, "first"}, 1)}}, statement, progress, limits);
}

std::string csvOf(const std::string& statement) {
    std::ostringstream text;
    writeCsv(text, valueOf(query(statement)));
    return text.str();
}

RangeSet marksOf(const std::string& statement) {
    const Table table = valueOf(query(statement));
    const std::array<std::size_t, 1> first{0};
    return table.rangesOf(first);
}

constexpr auto endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ";

TEST(Query, ListsTheMappedFiles) {
    EXPECT_EQ(csvOf("SELECT DISTINCT filename FROM memmap WHERE filename IS NOT NULL"), "filename\r\n/lib/it's.so\r\n");
}

TEST(Query, AddressesAreNumbersInsideAndHexadecimalOutside) {
    EXPECT_EQ(csvOf("SELECT start AS low, end, end - start AS n FROM memmap WHERE start = 0x20000; -- the heap"),
              "low,end,n\r\n0x20000,0x24000,16384\r\n");
}

TEST(Query, CapturesHasTheSummaryFigures) {
    EXPECT_EQ(csvOf("SELECT title, time, used_bytes, resident_bytes FROM captures"),
              "title,time,used_bytes,resident_bytes\r\nfirst,2023-11-14T22:13:20.123Z,28672,\r\n");
}

TEST(Query, ColumnsWithOneNameStayApart) {
    EXPECT_EQ(csvOf("SELECT 1 AS a, 2.5 AS a"), "a,a:2\r\n1,2.5\r\n");
    EXPECT_EQ(csvOf("SELECT 1 AS a, 2 AS 'a:2', 3 AS a, 4 AS a"), "a,a:2,a:3,a:4\r\n1,2,3,4\r\n");
}

TEST(Query, ValuesComeBackAsTheyWere) {
    const Table table = valueOf(query("SELECT NULL, 0, 256, -1, 1 << 62, 0.0, -2.5, '', 'a' || char(0)"));
    const std::vector<Cell> expected{{}, 0, 256, -1, std::int64_t{1} << 62, 0.0, -2.5, "", std::string("a\0", 2)};
    for (std::size_t i = 0; i < expected.size(); ++i) {
        EXPECT_EQ(table.columns.at(i).cell(0), expected[i]) << i;
    }
}

TEST(Query, RowsPointAtTheMap) {
    EXPECT_EQ(marksOf("SELECT start FROM memmap WHERE role = 'heap'"), RangeSet({{0x20000, 0x24000}}));
    EXPECT_EQ(marksOf("SELECT filename FROM memmap WHERE kind = 'image'"), RangeSet({{0x10000, 0x13000}}));
    EXPECT_EQ(marksOf("SELECT allocation_base FROM memmap WHERE kind = 'image'"), RangeSet({{0x10000, 0x13000}}));
    EXPECT_EQ(marksOf("SELECT -1 AS start, 5 AS size"), RangeSet());
    EXPECT_EQ(marksOf("SELECT count(*) FROM memmap"), RangeSet());
}

TEST(Query, CanChangeNothingAndReachNoFile) {
    const Scratch scratch;
    for (const std::string& statement : std::vector<std::string>{
             "DELETE FROM memmap", "DROP TABLE captures", "PRAGMA query_only = OFF",
             "ATTACH '" + scratch.path("new") + "' AS other", "VACUUM INTO '" + scratch.path("copy") + "'"}) {
        EXPECT_THAT(errorOf(query(statement)), HasSubstr("read-only")) << statement;
    }
    EXPECT_EQ(scratch.fileCount(), 0);
}

TEST(Query, SaysWhatIsWrongWithAStatement) {
    EXPECT_THAT(errorOf(query("SELECT nope FROM memmap")), HasSubstr("no such column: nope"));
    EXPECT_THAT(errorOf(query(" ; ")), HasSubstr("is empty"));
    EXPECT_THAT(errorOf(query("SELECT 1; SELECT 2")), HasSubstr("one statement"));
    EXPECT_THAT(csvOf("PRAGMA table_info(memmap)"), HasSubstr("allocation_base"));
}

TEST(Query, ARunawayIsStopped) {
    EXPECT_THAT(errorOf(query(endless + std::string("SELECT max(i) FROM n"), {.time = std::chrono::milliseconds(50)})),
                HasSubstr("stopped after 0.05 s"));
}

std::string repeated(std::string_view text, int count) {
    std::string all;
    for (int i = 0; i < count; ++i) {
        all += text;
    }
    return all;
}

/// An SQL expression for a string of `count` letters.
std::string letters(int count) {
    return fmt::format("printf('%.{}c', 'a')", count);
}

/// A query that spends seconds in calls with no loop between them. SQLite checks for interruption only in loops.
std::string oneLongRow() {
    return fmt::format("WITH t(a) AS MATERIALIZED (SELECT {}) SELECT 0{} FROM t", letters(1'000'000),
                       repeated(", 0" + repeated(" + length(a)", 20), 1000));
}

TEST(Query, IsStoppedInsideARow) {
    EXPECT_THAT(errorOf(query(oneLongRow(), {.time = std::chrono::milliseconds(200)})), HasSubstr("stopped after"));
}

TEST(Query, CanBeCancelledFromAnotherThread) {
    Progress progress;
    auto result = std::async(std::launch::async, [&progress] {
        return runQuery({fromMaps("10000-12000 rw-p 0 00:00 0")}, endless + std::string("SELECT max(i) FROM n"),
                        progress, {.time = std::chrono::hours(24)});
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    progress.cancel();
    EXPECT_EQ(errorOf(result.get()), "Cancelled.");
}

TEST(Query, EveryWayToTakeMemoryMeetsTheLimit) {
    for (const std::string& statement :
         std::vector<std::string>{"SELECT i FROM n", "SELECT NULL FROM n", "SELECT i FROM n ORDER BY -i",
                                  "SELECT count(DISTINCT i) FROM n", "SELECT count(*) FROM n GROUP BY i",
                                  "SELECT length(group_concat(i)) FROM n", "SELECT length(json_group_array(i)) FROM n",
                                  "SELECT sum(i) OVER () FROM n", "SELECT 0 IN (SELECT i FROM n)",
                                  ", q(i) AS (SELECT 1 UNION ALL SELECT i FROM q, memmap) SELECT count(*) FROM q",
                                  "SELECT 0" + repeated(", randomblob(100000)", 100)}) {
        sqlite3_memory_highwater(1);
        const auto before = static_cast<Bytes>(sqlite3_memory_used());
        EXPECT_THAT(errorOf(query(endless + statement, {.memory = 2 * mebibyte})),
                    HasSubstr("needs more than 2 MiB of memory"))
            << statement;
        EXPECT_LT(static_cast<Bytes>(sqlite3_memory_highwater(0)), before + 3 * mebibyte) << statement;
    }
}

TEST(Query, MemoryThatIsGivenBackCanBeTakenAgain) {
    const Table table =
        valueOf(query(endless + std::string("SELECT sum(length(replace(hex(randomblob(i)), 'A', 'BB')) > 0) "
                                            "FROM (SELECT 100 + i % 100 AS i FROM n LIMIT 100000)"),
                      {.memory = mebibyte}));
    EXPECT_EQ(table.columns.at(0).cell(0), Cell(100'000));
}

TEST(Query, ALargeCaptureCanBeListedSortedAndJoinedUp) {
    std::string maps;
    for (Address start = 0x10000; start < 0x10000 + 0x2000 * 20'000; start += 0x2000) {
        maps += fmt::format("{0:x}-{1:x} r--p 0 08:01 {0} /data/of/some/game/levels/{0}.bin\n", start, start + 0x1000);
    }
    const CapturePtr capture = fromMaps(maps);
    const auto rowsOf = [&capture](const std::string& statement) {
        Progress progress;
        // Scale the usual memory limit down to these regions' share of two million regions.
        return valueOf(runQuery({capture}, statement, progress, {.memory = QueryLimits().memory / 50})).rowCount;
    };
    EXPECT_EQ(rowsOf("SELECT * FROM memmap ORDER BY size"), capture->regions().size());
    EXPECT_EQ(rowsOf("SELECT 1 WHERE (SELECT group_concat(owner) FROM memmap) LIKE '%/levels/65536.bin,%'"), 1);
}

TEST(Query, ARunawayLeavesOtherDatabasesTheirMemory) {
    auto runaway = std::async(std::launch::async, [] {
        return query(endless + std::string("SELECT i FROM n ORDER BY -i"), {.memory = 8 * mebibyte});
    });
    const auto other = sql::Database::inMemory();
    other.execute("CREATE TABLE rounds (data)");
    do {
        ASSERT_NO_THROW(other.execute("INSERT INTO rounds VALUES (randomblob(12000000)); DELETE FROM rounds"));
    } while (runaway.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
    EXPECT_THAT(errorOf(runaway.get()), HasSubstr("needs more than 8 MiB"));
}

TEST(Query, ACallThatCouldTakeHoursIsRefused) {
    for (const char* const call :
         {"instr(a, b)", "replace(a, b, '')", "a LIKE '%' || c", "a LIKE '%' || c ESCAPE '!'", "a GLOB '*' || c",
          "trim(a, b)", "ltrim(a, b)", "rtrim(a, b)", "json_patch(json_quote(a), json_quote(b))",
          "printf('%.2000000000c', 'a')", "format('%d%% %*.*c', 1, 2, -2000000000, 'a')",
          "printf(replace(c, 'a', '%.9999999c'))", "json_set('{}', '$' || replace(b, 'a', '.a'), 1)",
          "json_insert('{}', '$' || replace(b, 'a', '.a'), 1)"}) {
        const std::string statement = fmt::format("SELECT {} FROM (SELECT {} AS a, {} || 'b' AS b, {} || 'b' AS c)",
                                                  call, letters(1'000'000), letters(500'000), letters(10'000));
        EXPECT_THAT(errorOf(query(statement)), HasSubstr("() are too large")) << call;
    }
    // Where SQLite is built with ICU, LIKE is ICU's, which has a limit of its own.
    const int tooLong = sqlite3_compileoption_used("ENABLE_ICU") != 0 ? 60'000 : 20'000;
    EXPECT_THAT(errorOf(query("SELECT 'a' LIKE " + letters(tooLong))), HasSubstr("pattern too complex"));
}

TEST(Query, TheDeepestCallsThatAreAllowedFitTheStack) {
    // Later versions of SQLite refuse this themselves.
    EXPECT_THAT(errorOf(query("SELECT json_set('{}', '$" + repeated(".a", 4095) + "', 1)")),
                testing::AnyOf("no error", HasSubstr("too deep")));
    EXPECT_EQ(csvOf("SELECT " + letters(8192) + " LIKE '" + repeated("%a", 8192) + "' AS n"), "n\r\n1\r\n");
}

TEST(Query, GuardedFunctionsAnswerAsSqlitesOwn) {
    const auto plain = sql::Database::inMemory();
    for (const char* const call : {"instr('añb', 'b')",
                                   "instr(x'0001', x'01')",
                                   "instr(NULL, 1)",
                                   "instr(12345, 34)",
                                   "replace(1.5, '.', ',')",
                                   "replace(12, '', 'x')",
                                   "'ABC' LIKE 'a_c'",
                                   "'a%' LIKE 'a!%' ESCAPE '!'",
                                   "'abc' NOT GLOB '[a-b]*'",
                                   "trim('xax', 'x')",
                                   "trim(' a ')",
                                   "ltrim('ñañ', 'ñ')",
                                   "rtrim(100, 0)",
                                   "printf()",
                                   "printf(NULL)",
                                   "printf('%x %.*c %', 1 << 40, 3, '#')",
                                   "format('%5.2f|%.*c', 1)",
                                   "json_array(json_patch('{}', '[1]'))",
                                   "json_array(json_set('{}', '$.a', json('[1]'), '$.b', '[1]'))",
                                   "json_insert('[]', '$[#]', 2.5)"}) {
        const std::string statement = fmt::format("SELECT quote({})", call);
        sql::Statement expected = plain.prepare(statement);
        expected.step();
        EXPECT_EQ(valueOf(query(statement)).columns.at(0).cell(0), Cell(expected.nextText())) << call;
    }
    EXPECT_THAT(errorOf(query("SELECT json_patch('{', '{}')")), HasSubstr("malformed JSON"));
}

} // namespace
} // namespace fragscope::test
