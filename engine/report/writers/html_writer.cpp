#include "engine/report/writers/html_writer.h"

#include "engine/analysis/usage/parts.h"
#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/report/page/map_data.h"
#include "engine/report/page/map_tiles.h"
#include "engine/report/page/time_chart.h"

#include <fmt/format.h>
#include <page_resources.h>

#include <sstream>

namespace fragscope {
namespace {

constexpr Bytes largestPage = 2 * mebibyte - 64 * kibibyte;
constexpr std::size_t mostRowsOnPage = 40;
constexpr std::size_t longestCell = 200;
constexpr std::size_t longestSentences = 3000;

/// The policy is a second guard: nothing in the page asks for anything else.
constexpr std::string_view pageHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta name="generator" content="fragscope"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
)";

std::string asHtml(std::string_view bytes, std::size_t longest = longestSentences) {
    const std::string text = printable(bytes.substr(0, longest)) + (bytes.size() > longest ? "…" : "");
    return replaced(replaced(replaced(replaced(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;"), "\"", "&quot;");
}

/// Times are in UTC, since the reader may be anywhere.
std::string cellAsHtml(const Cell& cell, Format format, int digits, std::size_t longest) {
    return asHtml(format == Format::Time ? displayText(exactValue(cell, format), Format::Text)
                                         : displayText(cell, format, digits),
                  longest);
}

void writeCards(std::ostream& out, const Table& table, std::size_t rowCount) {
    const std::vector<std::size_t> shown = table.briefColumns();
    for (std::size_t row = 0; row < rowCount; ++row) {
        for (const std::size_t index : shown) {
            const Column& column = table.columns[index];
            const std::string text = cellAsHtml(column.cell(row), column.format, 0, longestSentences);
            if (index == shown.front()) {
                out << "<article><h4>" << text << "</h4><dl>";
            } else if (!column.cell(row).isNull()) {
                out << "<dt>" << column.title << "</dt><dd>" << text << "</dd>";
            }
        }
        out << "</dl></article>\n";
    }
}

void writeHtmlRows(std::ostream& out, const Table& table, std::size_t rowCount) {
    const std::vector<std::size_t> shown = table.briefColumns();
    const auto classOf = [](Format format) {
        if (format == Format::Hex) {
            return " class=address";
        }
        return isNumeric(format) ? " class=figure" : "";
    };
    out << R"(<div class="table" tabindex="0"><table><thead><tr>)";
    for (const std::size_t index : shown) {
        out << "<th" << classOf(table.columns[index].format) << '>' << asHtml(table.columns[index].title);
    }
    out << "<tbody>\n";
    for (std::size_t row = 0; row < rowCount; ++row) {
        out << "<tr>";
        for (const std::size_t index : shown) {
            const Column& column = table.columns[index];
            out << "<td" << classOf(column.format) << '>'
                << cellAsHtml(column.cell(row), column.format, table.addressDigits, longestCell);
        }
        out << '\n';
    }
    out << "</table></div>\n";
}

void writeHtmlTable(std::ostream& out, const Table& table) {
    const std::size_t rowCount = std::min({table.rowCount, table.mostRowsInText.value_or(SIZE_MAX), mostRowsOnPage});
    if (rowCount == 0) {
        return;
    }
    out << (table.key == "findings" ? "" : "<h3>" + asHtml(table.title) + "</h3>\n");
    (table.isProse ? writeCards : writeHtmlRows)(out, table, rowCount);
    if (rowCount < table.rowCount) {
        out << "<p class=note>and " << formatCount(static_cast<std::int64_t>(table.rowCount - rowCount))
            << " more</p>\n";
    }
}

std::string openSection(std::string_view title) {
    return fmt::format("<section id=\"{}\"><h2>{}</h2>\n", replaced(lowerCase(std::string(title)), " ", "-"), title);
}

void writeChapters(std::ostream& out, std::span<const Chapter> chapters) {
    for (const auto& [title, report] : chapters) {
        out << openSection(title) << "<p>" << asHtml(report.heading) << "</p><dl class=fields>";
        for (const Field& field : report.fields) {
            if (!field.title.empty()) {
                out << fmt::format("<div><dt{}>{}</dt><dd>{}</dd></div>",
                                   field.title.starts_with(' ') ? " class=part" : "", asHtml(field.title),
                                   cellAsHtml(field.value, field.format, 0, longestSentences));
            }
        }
        out << "</dl>\n";
        std::ranges::for_each(report.tables, [&](const Table& table) { writeHtmlTable(out, table); });
        for (const auto& notes : {report.assumptions.value_or(std::vector<std::string>()), report.warnings}) {
            for (const std::string& note : std::span(notes).first(std::min(notes.size(), mostRowsOnPage))) {
                out << "<p class=note>" << asHtml(note) << "</p>\n";
            }
        }
        out << "</section>\n";
    }
}

void writeTimeline(std::ostream& out, const PageRequest& request) {
    std::vector<Timestamp> marks;
    std::ranges::transform(request.sides, std::back_inserter(marks),
                           [](const PageSide& side) { return side.titled.capture->info().time.value_or(0); });
    out << openSection("Timeline");
    for (const Gauge gauge : {Gauge::Resident, Gauge::Committed, Gauge::LargestUsable}) {
        writeTimeChart(out, request.history, gauge, marks);
    }
    out << "<p class=note>A vertical line marks each capture that this page describes.</p></section>\n";
}

std::string mapSection(const char* title, const char* map, std::span<const std::string_view> colours,
                       std::span<const std::string> captions) {
    std::string html = openSection(title) + fmt::format(R"(<div class="map" data-map="{}"><div class="sides">)", map);
    for (const std::string& caption : captions) {
        html +=
            fmt::format(R"(<figure><figcaption>{0}</figcaption><canvas tabindex="0" role="img" aria-label="{1} {0}">)"
                        "</canvas></figure>",
                        caption, title);
    }
    html +=
        R"(</div><p class="controls"><button data-zoom="2">Zoom in</button><button data-zoom="0.5">Zoom out</button>)"
        R"(<button data-zoom="0">Show all</button><output aria-live="polite">Point or tap to name a block. )"
        R"(Double-click or Ctrl+wheel to zoom, and drag to move.</output></p></div><p class="legend">)";
    for (const std::string_view colour : colours) {
        html += fmt::format(R"html(<span><i style="background: var(--{})"></i>{}</span>)html",
                            replaced(colour, " ", "-"), titleOfColour(colour));
    }
    return colours.empty() ? "" : html + "</p><noscript>The map needs JavaScript.</noscript></section>\n";
}

} // namespace

void writeHtml(std::ostream& out, const PageRequest& request) {
    const PageText page = pageTextOf(request);
    std::ostringstream above;
    above << pageHead << "<title>" << asHtml(page.title) << "</title>\n<style>\n"
          << pageStyle << "</style></head>\n<body><header>";
    for (const std::string& subject : page.subjects) {
        above << "<p class=note>" << asHtml(subject) << "</p>";
    }
    above << "<h1>" << asHtml(page.lead.headline) << "</h1><p>" << asHtml(page.lead.detail)
          << "</p><nav></nav></header><main>\n";
    writeChapters(above, page.findings);

    std::ostringstream below;
    if (request.history.size() > 1) {
        writeTimeline(below, request);
    }
    writeChapters(below, page.details);
    below << "</main><footer class=note>Made with fragscope.</footer>\n";

    const MapData maps =
        mapDataOf(request.sides, page.changed, remainderOf(largestPage, above.view().size() + below.view().size()));
    const bool compares = request.sides.size() == 2;
    std::vector<std::string> captions = compares ? std::vector<std::string>{"A", "B"} : std::vector<std::string>(1);
    const std::string addresses = mapSection("Address space map", "addresses", maps.colours[1], captions);
    for (std::size_t i = 0; i < captions.size(); ++i) {
        captions[i] += knowsResidency(*request.sides[i].titled.capture) ? "" : " does not say what is in RAM";
    }
    const std::string memory = mapSection("Memory map", "memory", maps.colours[0], captions);
    out << above.view() << (page.isShortOfAddresses ? addresses + memory : memory + addresses) << below.view()
        << R"(<script id="tiles" type="text/plain">)" << maps.packed << "</script>\n<script>\n"
        << pageScript << "</script>\n</body></html>\n";
}

} // namespace fragscope
