#include "engine/report/reports/summary_report.h"

#include "engine/analysis/usage/memory_wording.h"
#include "engine/base/text.h"
#include "engine/model/naming.h"
#include "engine/report/reports/capture_tables.h"
#include "engine/report/reports/gauge_columns.h"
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
    {"used_bytes", "Used", Format::Size, [](Entry e) { return Cell(e.figures.usedIfKnown()); }},
    {"committed_bytes", "  committed", Format::Size, [](Entry e) { return Cell(e.figures.committedIfKnown()); }},
    {"reserved_bytes", "  reserved", Format::Size,
     [](Entry e) { return e.figures.committedIfKnown() ? Cell(e.figures.reserved()) : Cell(); }},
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

Field gaugeField(const Summary& summary, Gauge gauge, std::string_view indent = {}) {
    const auto value = summary.readings[gauge];
    const std::string title(textOf(gauge).title);
    const std::string shown = indent.empty() ? title : std::string(indent) + lowerCase(title);
    return {std::string(nameOf(gauge)), value ? shown : "", Format::Size, value};
}

/// People see only the figures that are known.
std::vector<Field> memoryFields(const Summary& summary) {
    return {gaugeField(summary, Gauge::Proportional, "  "),
            gaugeField(summary, Gauge::Unique, "  "),
            gaugeField(summary, gaugeOf(Part::LazilyFreed), "  "),
            gaugeField(summary, Gauge::Swapped),
            gaugeField(summary, Gauge::PageTables),
            gaugeField(summary, Gauge::UnmappedShared),
            gaugeField(summary, Gauge::CommitCharge)};
}

/// People see the group's figures only if it has a limit.
std::vector<Field> groupFields(const Capture& capture, const Summary& summary) {
    using enum GroupFigure;
    const MemoryGroup group = capture.info().memory.group.value_or(MemoryGroup());
    const bool isLimited = group.limit() || group.figures[ThrottleLimit].value_or(unlimited) != unlimited;
    const auto field = [&](const char* key, const char* title, const Cell& value, Format format = Format::Size) {
        return Field{key, isLimited && !value.isNull() ? title : "", format, value};
    };
    return {{"memory_limit", group.figures[Limit] ? "Memory limit" : "", Format::Size, limitCell(group.figures[Limit])},
            field("memory_group", "  of the cgroup", Cell::ifAny(group.path), Format::Text),
            field("memory_room_bytes", "  room left", summary.readings[Gauge::MemoryRoom]),
            field("memory_charged_bytes", "  charged", group.figures[Charged]),
            field("memory_anonymous_bytes", "    anonymous", group.figures[Anonymous]),
            field("memory_file_cache_bytes", "    file cache", group.figures[FileCache]),
            field("memory_shared_bytes", "    shared memory", group.figures[SharedMemory]),
            field("memory_kernel_bytes", "    kernel", group.figures[Kernel]),
            field("memory_throttle_limit", "  throttled above", limitCell(group.figures[ThrottleLimit])),
            field("memory_throttle_count", "  times throttled", group.figures[Throttles], Format::Count),
            field("memory_limit_hit_count", "  times at the limit", group.figures[LimitHits], Format::Count),
            field("memory_kill_count", "  processes killed", group.figures[Kills], Format::Count)};
}

std::vector<Field> programFields(const Process& process, const SourceFacts& source, Contents contents) {
    const bool isShown = contents == Contents::Included;
    return {{"program", process.program.empty() ? "" : "Program", Format::Text, Cell::ifAny(process.program)},
            {"command_line", isShown ? "Command line" : "", Format::Text,
             isShown ? Cell::ifAny(process.commandLine) : Cell()},
            {"holds_command_line", source.holdsCommandLine.value_or(false) ? "The file holds a command line" : "",
             Format::Text, source.holdsCommandLine}};
}

Table categoryTable(const StatedSummary& stated) {
    TableBuilder<StatedCategory> rows("categories", "As the source divides it", stated.categories);
    rows.column("name", "Category", Format::Text, &StatedCategory::name);
    rows.column("size", "Size", Format::Size, &StatedCategory::size);
    rows.column("committed_bytes", "Committed", Format::Size, &StatedCategory::committed);
    return rows.table;
}

} // namespace

Table partTable(const Summary& summary) {
    const PartSizes sizes = summary.parts.value_or(PartSizes());
    std::vector<Part> parts;
    std::ranges::copy_if(allOf<Part>(), std::back_inserter(parts), [&](Part part) { return sizes[part] > 0; });
    TableBuilder<Part> rows("parts", "In RAM", std::move(parts));
    rows.column("name", "Part", Format::Text, [](Part part) { return nameOf(part); });
    rows.column("title", "Part", Format::Text, [](Part part) { return titleOf(part); });
    rows.column("resident_bytes", "In RAM", Format::Size, [sizes](Part part) { return sizes[part]; });
    rows.column("share", "Share", Format::Share,
                [sizes](Part part) { return static_cast<double>(sizes[part]) / static_cast<double>(sizes.total()); });
    rows.table.brief = {"title", "resident_bytes", "share"};
    return rows.table;
}

Table factTable(const Capture& capture, const Summary& summary, Contents contents) {
    const Process& process = capture.process();
    std::vector<Field> facts{process.commandLine.empty() || contents == Contents::LeftOut
                                 ? Field{"", "Program", Format::Text, Cell::ifAny(process.program)}
                                 : Field{"", "Command line", Format::Text, process.commandLine},
                             {"", "User", Format::Text, Cell::ifAny(process.user)},
                             {"", "Host", Format::Text, Cell::ifAny(process.host)},
                             {"", "Captured", Format::Time, capture.info().time}};
    facts.push_back(gaugeField(summary, Gauge::Resident));
    std::ranges::move(memoryFields(summary), std::back_inserter(facts));
    std::ranges::move(groupFields(capture, summary), std::back_inserter(facts));
    std::ranges::move(limitFields(capture), std::back_inserter(facts));
    const StatedSummary stated = capture.info().statedSummary.value_or(StatedSummary());
    for (const auto& [name, size, committed] : stated.categories) {
        facts.push_back({"", name + (committed ? ", committed" : ""), Format::Size, committed.value_or(size)});
    }
    std::erase_if(facts, [](const Field& fact) { return fact.title.empty(); });
    TableBuilder<Field> rows("facts", "Process and limits", std::move(facts));
    rows.column("name", "Process and limits", Format::Text, &Field::title);
    rows.column("value", "Value", Format::Text, [](const Field& f) { return displayText(f.value, f.format); });
    return rows.table;
}

Report summaryReport(const TitledCapture& titled, const Summary& summary, const Heap* heap, const SourceFacts& source,
                     Contents contents) {
    const Capture& capture = *titled.capture;
    const CaptureEntry entry = entryFor(titled, 1, summary);

    Report report{.heading = describe(entry.process),
                  .lead = {{leadOf(capture, summary, heap).whole(), partTable(summary)}},
                  .tables = {typeTable(titled.capture, summary)}};
    if (entry.time) {
        report.heading += fmt::format(" · {}", displayText(entry.time, Format::Time));
    }
    if (!entry.title.empty()) {
        report.heading += fmt::format(" · {}", entry.title);
    }
    for (const EntryField& field : entryFields()) {
        report.fields.push_back({field.key, field.title, field.format, field.value(entry)});
        if (std::string_view(field.key) == nameOf(Gauge::Resident)) {
            std::ranges::move(memoryFields(summary), std::back_inserter(report.fields));
        }
    }
    const bool knowsFreeSpace = summary.figures.knowsLayout();
    const StatedSummary stated = capture.info().statedSummary.value_or(StatedSummary());
    if (!stated.categories.empty()) {
        report.tables.insert(report.tables.begin(), categoryTable(stated));
    }
    report.fields.push_back(
        {"free_block_count", "Free blocks", Format::Count,
         knowsFreeSpace ? Cell(capture.regions().size() - summary.figures.regionCount) : Cell(stated.freeBlocks)});
    report.fields.push_back({"usable_block_count", "  with usable space", Format::Count,
                             knowsFreeSpace ? Cell(summary.types[indexOf(Type::Free)].totals.regions) : Cell()});
    std::ranges::move(groupFields(capture, summary), std::back_inserter(report.fields));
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
    rows.column("parent_pid", "parent_pid", Format::Number, [](Entry e) { return e.process.parentPid; });
    addGaugeColumns(rows, memoryGauges, &CaptureEntry::readings);
    for (Column& column : rows.table.columns) {
        column.title = column.key;
    }
    return rows.table;
}

} // namespace fragscope
