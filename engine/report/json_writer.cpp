#include "engine/model/text.h"
#include "engine/report/writers.h"

#include <nlohmann/json.hpp>

#include <ostream>

namespace fragscope {
namespace {

std::string encode(const nlohmann::json& value) {
    // ASCII only, so that no control code in a name reaches a terminal raw.
    return value.dump(-1, ' ', true);
}

std::string encode(const Cell& cell, Format format) {
    return std::visit(
        []<typename T>(const T& value) {
            if constexpr (std::is_same_v<T, std::monostate>) {
                return std::string("null");
            } else if constexpr (std::is_same_v<T, std::string>) {
                return encode(validUtf8(value));
            } else {
                return encode(value);
            }
        },
        exactValue(cell, format).value());
}

// Row by row, since a million regions would take gigabytes as one document.
void writeRows(std::ostream& out, const Table& table) {
    std::vector<std::string> keys;
    keys.reserve(table.columns.size());
    for (const Column& column : table.columns) {
        keys.push_back((keys.empty() ? "" : ", ") + encode(validUtf8(column.key)) + ": ");
    }
    out << '[';
    for (std::size_t row = 0; row < table.rowCount; ++row) {
        std::string line = row == 0 ? "\n    {" : ",\n    {";
        for (std::size_t i = 0; i < keys.size(); ++i) {
            line += keys[i];
            line += encode(table.columns[i].cell(row), table.columns[i].format);
        }
        out << line << '}';
    }
    out << (table.rowCount == 0 ? "]" : "\n  ]");
}

} // namespace

void writeJson(std::ostream& out, const Report& report) {
    out << "{\n";
    for (const Field& field : report.fields) {
        out << "  " << encode(field.key) << ": " << encode(field.value, field.format) << ",\n";
    }
    for (const Table& table : report.tables) {
        out << "  " << encode(table.key) << ": ";
        writeRows(out, table);
        out << ",\n";
    }
    auto warnings = nlohmann::json::array();
    std::ranges::transform(report.warnings, std::back_inserter(warnings), validUtf8);
    out << R"(  "warnings": )" << encode(warnings) << "\n}\n";
}

} // namespace fragscope
