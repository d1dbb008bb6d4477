#include "engine/base/text.h"
#include "engine/report/writers/writers.h"

#include <ostream>

namespace fragscope {
namespace {

/// Keeps a name from becoming emphasis, a link, HTML, a formula or a table.
std::string asMarkdownText(std::string_view bytes) {
    std::string text;
    for (const char c : printable(bytes)) {
        text.append(std::string_view(R"(\`*_[]<>|#&~$@)").find(c) == std::string_view::npos ? 0 : 1, '\\') += c;
    }
    return text;
}

} // namespace

void writeMarkdown(std::ostream& out, std::string_view title, const Report& report) {
    out << "## " << asMarkdownText(title) << "\n\n" << asMarkdownText(report.heading) << '\n';
    for (const Table& table : report.tables) {
        const std::vector<std::size_t> shown = table.briefColumns();
        for (std::size_t row = 0; row < table.rowCount; ++row) {
            for (const std::size_t index : shown) {
                const Column& column = table.columns[index];
                const std::string text = asMarkdownText(displayText(column.cell(row), column.format));
                if (index == shown.front()) {
                    out << "\n### " << (&table == &report.tables.front() ? "" : table.title + ": ") << text << "\n\n";
                } else if (!column.cell(row).isNull()) {
                    out << "- **" << column.title << ":** " << text << '\n';
                }
            }
        }
    }
    for (const std::string& assumption : report.assumptions.value_or(std::vector<std::string>())) {
        out << "\nNote: " << asMarkdownText(assumption) << '\n';
    }
}

} // namespace fragscope
