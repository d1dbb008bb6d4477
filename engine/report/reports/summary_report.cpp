#include "engine/report/reports/summary_report.h"

#include "engine/model/naming.h"
#include "engine/report/reports/capture_tables.h"
#include "engine/report/table/table_builder.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

struct EntryField {
    const char* key;
    const char* title;
    Format format;
    Cell (*value)(const CaptureEntry&);
};

using Entry = const CaptureEntry&;

// These have no title, as the heading of a text report already says them.
constexpr std::array<EntryField, 8> identityFields{{
    {"title", "", Format::Text, [](Entry e) { return Cell::ifAny(e.title); }},
    {"time", "", Format::Time, [](Entry e) { return Cell(e.time); }},
    {"host", "", Format::Text, [](Entry e) { return Cell::ifAny(e.process.host); }},
    {"pid", "", Format::Number, [](Entry e) { return Cell(e.process.pid); }},
    {"name", "", Format::Text, [](Entry e) { return Cell::ifAny(e.process.name); }},
    {"os", "", Format::Text, [](Entry e) { return Cell(nameOf(e.process.os)); }},
    {"bits", "", Format::Number, [](Entry e) { return Cell(e.process.bits); }},
    {"detail", "", Format::Text, [](Entry e) { return Cell(nameOf(e.detail)); }},
}};

constexpr std::array<EntryField, 12> figureFields{{
    {"region_count", "Regions", Format::Count, [](Entry e) { return Cell(e.figures.regionCount); }},
    {"mapping_count", "Mappings", Format::Count, [](Entry e) { return Cell(e.figures.mappingCount); }},
    {"module_count", "Modules", Format::Count, [](Entry e) { return Cell(e.figures.moduleCount); }},
    {"used_bytes", "Used", Format::Size, [](Entry e) { return Cell(e.figures.used); }},
    {"committed_bytes", "  committed", Format::Size, [](Entry e) { return Cell(e.figures.committed); }},
    {"reserved_bytes", "  reserved", Format::Size, [](Entry e) { return Cell(e.figures.reserved()); }},
    {"resident_bytes", "Resident", Format::Size, [](Entry e) { return Cell(e.figures.resident); }},
    {"free_bytes", "Free", Format::Size, [](Entry e) { return Cell(e.figures.free); }},
    {"unusable_bytes", "  unusable", Format::Size, [](Entry e) { return Cell(e.figures.unusable); }},
    {"largest_free_bytes", "Largest free block", Format::Size, [](Entry e) { return Cell(e.figures.largestFree); }},
    {"largest_usable_bytes", "Largest usable block", Format::Size,
     [](Entry e) { return Cell(e.figures.largestUsable); }},
    {"fragmentation", "Fragmentation", Format::Share, [](Entry e) { return Cell(e.figures.fragmentation()); }},
}};

std::vector<EntryField> entryFields() {
    std::vector<EntryField> fields(identityFields.begin(), identityFields.end());
    fields.insert(fields.end(), figureFields.begin(), figureFields.end());
    return fields;
}

Cell limitCell(std::optional<std::uint64_t> limit) {
    return limit == unlimited ? Cell("unlimited") : Cell(limit);
}

std::vector<Field> limitFields(const Capture& capture) {
    const Limits& limits = capture.limits();
    return {{"lowest_address", "Lowest address", Format::Hex, limits.floor},
            {"highest_address", "Highest address", Format::Hex, limits.ceiling},
            {"large_address_aware", capture.traits().loadsPeImages ? "Large-address-aware" : "", Format::Text,
             capture.process().largeAddressAware},
            {"page_size", "Page size", Format::Size, limits.pageSize},
            {"granularity", "Allocation granularity", Format::Size, limits.granularity},
            {"address_limit", "Address-space limit", Format::Size, limitCell(limits.addressSpace)},
            {"data_limit", "Data limit", Format::Size, limitCell(limits.data)},
            {"stack_limit", "Stack limit", Format::Size, limitCell(limits.stack)},
            {"mapping_limit", "Mapping limit", Format::Count, limitCell(limits.mappingCount)},
            {"commit_limit", "Commit limit", Format::Size, limitCell(limits.commit)},
            {"commit_limit_per_request", capture.traits().overcommits ? "Commit limit per request" : "", Format::Size,
             limitCell(limits.commitPerRequest)}};
}

std::vector<Field> programFields(const Process& process, const SourceFacts& source, Contents contents) {
    const bool isShown = contents == Contents::Included;
    return {{"program", process.program.empty() ? "" : "Program", Format::Text, Cell::ifAny(process.program)},
            {"command_line", isShown ? "Command line" : "", Format::Text,
             isShown ? Cell::ifAny(process.commandLine) : Cell()},
            {"holds_command_line", source.holdsCommandLine.value_or(false) ? "The file holds a command line" : "",
             Format::Text, source.holdsCommandLine}};
}

} // namespace

Table factTable(const Capture& capture, Contents contents) {
    const Process& process = capture.process();
    std::vector<Field> facts{process.commandLine.empty() || contents == Contents::LeftOut
                                 ? Field{"", "Program", Format::Text, Cell::ifAny(process.program)}
                                 : Field{"", "Command line", Format::Text, process.commandLine},
                             {"", "User", Format::Text, Cell::ifAny(process.user)},
                             {"", "Host", Format::Text, Cell::ifAny(process.host)},
                             {"", "Captured", Format::Time, capture.info().time}};
    std::ranges::move(limitFields(capture), std::back_inserter(facts));
    std::erase_if(facts, [](const Field& fact) { return fact.title.empty(); });
    TableBuilder<Field> rows("facts", "Process and limits", std::move(facts));
    rows.column("name", "Process and limits", Format::Text, &Field::title);
    rows.column("value", "Value", Format::Text, [](const Field& f) { return displayText(f.value, f.format); });
    return rows.table;
}

Report summaryReport(const TitledCapture& titled, const SourceFacts& source, Contents contents) {
    const Capture& capture = *titled.capture;
    const Summary summary = summarize(capture);
    const CaptureEntry entry = entryFor(titled, 1, summary.figures);

    Report report{.heading = describe(entry.process), .tables = {typeTable(titled.capture, summary)}};
    if (entry.time) {
        report.heading += fmt::format(" · {}", displayText(entry.time, Format::Time));
    }
    if (!entry.title.empty()) {
        report.heading += fmt::format(" · {}", entry.title);
    }
    for (const EntryField& field : entryFields()) {
        report.fields.push_back({field.key, field.title, field.format, field.value(entry)});
    }
    const bool knowsFreeSpace = summary.figures.free.has_value();
    report.fields.push_back({"free_block_count", "Free blocks", Format::Count,
                             knowsFreeSpace ? Cell(capture.regions().size() - summary.figures.regionCount) : Cell()});
    report.fields.push_back({"usable_block_count", "  with usable space", Format::Count,
                             knowsFreeSpace ? Cell(summary.types[indexOf(Type::Free)].totals.regions) : Cell()});
    std::ranges::move(limitFields(capture), std::back_inserter(report.fields));
    report.fields.push_back(
        {"capture_count", source.captureCount > 1 ? "Captures in the file" : "", Format::Count, source.captureCount});
    std::ranges::move(programFields(capture.process(), source, contents), std::back_inserter(report.fields));
    return report;
}

Table captureTable(std::vector<CaptureEntry> entries) {
    TableBuilder<CaptureEntry> rows("captures", "Captures", std::move(entries));
    rows.column("number", "number", Format::Number, &CaptureEntry::number);
    for (const EntryField& field : entryFields()) {
        rows.column(field.key, field.key, field.format, field.value);
    }
    return rows.table;
}

} // namespace fragscope
