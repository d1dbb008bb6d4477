#include "engine/report/reports/capture_tables.h"
#include "engine/report/reports/region_tables.h"
#include "engine/report/table/arrangement.h"
#include "engine/report/table/table_builder.h"
#include "engine/report/writers/writers.h"
#include "tests/support/captures.h"

#include <gtest/gtest.h>

#include <sstream>

namespace fragscope::test {
namespace {

using Item = std::pair<std::string, std::optional<Bytes>>;
using Rows = std::vector<std::size_t>;

Table tableOf(std::vector<Item> items) {
    TableBuilder<Item> rows("items", "Items", std::move(items));
    rows.column("name", "Name", Format::Text, &Item::first);
    rows.column("size", "Size", Format::Size, &Item::second);
    return rows.table;
}

template <typename Subject>
std::string written(void (*write)(std::ostream&, const Subject&), const Subject& subject) {
    std::ostringstream text;
    write(text, subject);
    return text.str();
}

TEST(Writers, TextIsAlignedWithADashForTheUnknown) {
    EXPECT_EQ(written(writeText, Report{.tables = {tableOf({{"größe", 4096}, {"a\x1b[2J", std::nullopt}})}}),
              "Name       Size\n"
              "größe     4 KiB\n"
              "a\\x1b[2J      -\n");
}

TEST(Writers, CsvKeepsNamesAsText) {
    EXPECT_EQ(
        written(writeCsv, tableOf({{"=cmd|' /C calc'!A0", 1}, {" @x", 2}, {"a,\"b\"", std::nullopt}, {"x;=1\n", 3}})),
        "name,size\r\n'=cmd|' /C calc'!A0,1\r\n' @x,2\r\n\"a,\"\"b\"\"\",\r\n\"x;=1\\n\",3\r\n");
}

TEST(Writers, JsonHasExactValuesAndOnlyAscii) {
    const Report report{.fields = {{"at", "", Format::Hex, 4096}},
                        .tables = {tableOf({{"\xff\xc2\x9b", std::nullopt}})},
                        .warnings = {"é"}};
    EXPECT_EQ(written(writeJson, report),
              "{\n  \"at\": \"0x1000\",\n  \"items\": [\n    {\"name\": \"\\ufffd\\u009b\", \"size\": null}\n  ],\n"
              "  \"warnings\": [\"\\u00e9\"]\n}\n");
}

TEST(Arrangement, SortsByValueWithTheUnknownLastEitherWay) {
    const Table table = tableOf({{"b", 9 * kibibyte}, {"C", std::nullopt}, {"a", mebibyte}, {"B2", 10 * kibibyte}});
    EXPECT_EQ(arrange(table, {"size"}, {}), (Rows{0, 3, 2, 1}));
    EXPECT_EQ(arrange(table, {"size", true}, {}), (Rows{2, 3, 0, 1}));
    EXPECT_EQ(arrange(table, {"name"}, {}), (Rows{2, 0, 3, 1}));
}

TEST(Arrangement, EveryWordOfTheFilterMustBeInSomeColumn) {
    const Table table = tableOf({{"libc", kibibyte}, {"libm", mebibyte}, {"heap", mebibyte}});
    EXPECT_EQ(arrange(table, {.filter = "mib LIB"}, {}), (Rows{1}));
}

TEST(TypeTable, BesideUnknownSpaceWhatWasNotSeenIsNotZero) {
    const CapturePtr capture = allUnknown();
    const Table table = typeTable(capture, summarize(*capture));
    const std::array columns{table.columnIndex("type").value_or(0), table.columnIndex("size").value_or(0),
                             table.columnIndex("committed_bytes").value_or(0)};
    const Rows rows{indexOf(Type::Heap), indexOf(Type::Free), indexOf(Type::Unknown)};
    EXPECT_EQ(written(writeTabSeparated, table.extract(columns, rows)),
              "Type\tSize\tCommitted\nheap\t\t\nfree\t\t\nunknown\t4.00 GiB\t\n");
}

TEST(AllocationTable, GroupsTheRegionsOfAModule) {
    const Table table = allocationTable(fromMaps(R"(
10000-12000 r-xp 0 08:01 1 /lib/a.so
12000-13000 rw-p 2000 08:01 1 /lib/a.so
20000-24000 ---p 0 00:00 0)"));
    const Rows rows = arrange(table, {.expanded = {table.identity(1)}}, {});
    const std::array columns{table.columnIndex("name").value_or(0), table.columnIndex("protection").value_or(0),
                             table.columnIndex("size").value_or(0)};
    EXPECT_EQ(written(writeTabSeparated, table.extract(columns, rows)),
              "Name\tAccess\tSize\nFree\t\t64 KiB\na.so\tmixed\t12 KiB\n"
              "code\tr-x\t8 KiB\ndata\trw-\t4 KiB\nFree\t\t52 KiB\n"
              "Reserved\t'---\t16 KiB\nFree\t\t4.00 GiB\n");
    EXPECT_EQ(table.rowAt(0x12000), 1);
    EXPECT_EQ(table.rowAt(0x20000), 3);
}

} // namespace
} // namespace fragscope::test
