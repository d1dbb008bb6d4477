#include "tests/faults/hostile_file.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

namespace fragscope::test {
namespace {

using Database = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;

struct Edit {
    std::uint16_t column;
    std::uint8_t row;
    std::uint8_t kind;
    std::array<std::int32_t, 2> halves;

    std::int64_t number() const {
        return std::int64_t{halves[0]} * (std::int64_t{1} << 32) + static_cast<std::uint32_t>(halves[1]);
    }
};

struct Column {
    std::string table;
    std::string name;
};

Database inMemory(const std::string& file) {
    sqlite3* handle = nullptr;
    sqlite3_open(":memory:", &handle);
    const auto size = static_cast<sqlite3_int64>(file.size());
    void* const copy = std::memcpy(sqlite3_malloc64(file.size()), file.data(), file.size());
    sqlite3_deserialize(handle, "main", static_cast<unsigned char*>(copy), size, size,
                        SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    return {handle, sqlite3_close};
}

std::vector<Column> columnsOf(const Database& database) {
    std::vector<Column> columns;
    const auto add = [](void* all, int, char** values, char**) {
        static_cast<std::vector<Column>*>(all)->push_back({values[0], values[1]});
        return 0;
    };
    sqlite3_exec(database.get(),
                 "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'", add,
                 &columns, nullptr);
    return columns;
}

/// In SQL, where "@" is the old value.
std::string newValue(const Edit& edit) {
    const std::int64_t number = edit.number();
    switch (edit.kind % 8) {
    case 0: return "NULL";
    case 1: return std::to_string(number);
    case 2: return std::to_string(number % 8);
    case 3: return fmt::format("({} << {}) - {}", number % 2 == 0 ? 1 : -1, edit.halves[0] & 63, number >> 1 & 1);
    case 4: return fmt::format("@ + {}", number % 8 * 4096);
    case 5: return fmt::format("@ << {}", number & 63);
    case 6: return fmt::format("x'{:016x}'", static_cast<std::uint64_t>(number));
    default:
        return fmt::format("CAST(substr(@, 1, {0}) || x'{1:08x}' || substr(@, {0} + 2) AS BLOB)", edit.halves[0] & 31,
                           static_cast<std::uint32_t>(edit.halves[1]));
    }
}

std::string statementFor(const Edit& edit, const Column& column) {
    const std::string name = '"' + column.name + '"';
    std::string value = newValue(edit);
    for (std::size_t at = 0; (at = value.find('@')) != std::string::npos;) {
        value.replace(at, 1, name);
    }
    const std::string rows = edit.row > 200 ? ""
                                            : fmt::format("WHERE {0} IS (SELECT {0} FROM {1} LIMIT 1 OFFSET {2})", name,
                                                          column.table, edit.row % 4);
    return edit.kind > 247 ? fmt::format("DELETE FROM {} {}", column.table, rows)
                           : fmt::format("UPDATE OR IGNORE {} SET {} = {} {}", column.table, name, value, rows);
}

} // namespace

std::string tampered(const std::string& file, std::string_view edits) {
    constexpr std::size_t mostEdits = 12;
    const Database database = inMemory(file);
    const std::vector<Column> columns = columnsOf(database);
    for (std::size_t i = 0; i < std::min(mostEdits, edits.size() / sizeof(Edit)); ++i) {
        Edit edit{};
        std::memcpy(&edit, &edits[i * sizeof(Edit)], sizeof(Edit));
        sqlite3_exec(database.get(), statementFor(edit, columns[edit.column % columns.size()]).c_str(), nullptr,
                     nullptr, nullptr);
    }
    sqlite3_int64 size = 0;
    const unsigned char* const bytes = sqlite3_serialize(database.get(), "main", &size, SQLITE_SERIALIZE_NOCOPY);
    return {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)};
}

} // namespace fragscope::test
