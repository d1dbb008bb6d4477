#include "engine/query/query.h"
#include "engine/report/writers.h"
#include "tests/support/captures.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

#include <sstream>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

Result<Table> query(const std::string& statement, const QueryLimits& limits = {}) {
    const CapturePtr capture = fromMaps(R"(
10000-12000 r-xp 0 08:01 1 /lib/it's.so
12000-13000 rw-p 2000 08:01 1 /lib/it's.so
20000-24000 rw-p 0 00:00 0 [heap])");
    Progress progress;
    return runQuery(capture, {entryFor({capture, "first"}, 1)}, statement, progress, limits);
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
    EXPECT_THAT(errorOf(query(endless + std::string("SELECT i FROM n"), {.resultSize = mebibyte})),
                HasSubstr("larger than 1 MiB"));
}

} // namespace
} // namespace fragscope::test
