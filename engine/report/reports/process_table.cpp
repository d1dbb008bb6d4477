#include "engine/report/reports/process_table.h"

#include "engine/report/table/table_builder.h"

namespace fragscope {

Table processTable(std::vector<ListedProcess> processes) {
    using Item = const ListedProcess&;
    TableBuilder<ListedProcess> rows("processes", "Processes", std::move(processes));
    rows.column("name", "Name", Format::Text, [](Item p) { return p.process.name; });
    rows.column("pid", "Pid", Format::Number, [](Item p) { return p.process.pid; });
    rows.column("user", "User", Format::Text, [](Item p) { return Cell::ifAny(p.process.user); });
    rows.column("bits", "Bits", Format::Number, [](Item p) { return p.process.bits; });
    rows.column("virtual_bytes", "Virtual", Format::Size, &ListedProcess::virtualBytes, "Address space in use");
    rows.column("resident_bytes", "Resident", Format::Size, &ListedProcess::residentBytes, "In physical memory");
    rows.column("readable", "Readable", Format::Text, &ListedProcess::readable, "Whether you may scan it");
    rows.column("window_title", "Window", Format::Text, [](Item p) { return Cell::ifAny(p.windowTitle); });
    rows.column("command_line", "Command line", Format::Text,
                [](Item p) { return Cell::ifAny(p.process.commandLine); });
    rows.table.identity =
        rows.byRow([](Item p) { return p.process.startTime.value_or(0) << 32 ^ p.process.pid.value_or(0); });
    rows.table.brief = {"name", "pid", "user", "bits", "virtual_bytes", "resident_bytes", "readable", "command_line"};
    if (std::ranges::any_of(*rows.items(), [](Item p) { return traitsOf(p.process.os).givesWindowTitles; })) {
        rows.table.brief.insert(rows.table.brief.end() - 1, "window_title");
    }
    return rows.table;
}

Table sampledProcessTable(std::vector<ProcessSample> processes, std::shared_ptr<const Sample> latest) {
    using Item = const ProcessSample&;
    const bool hasMaps =
        std::ranges::any_of(processes, [](Item p) { return p.readings[Gauge::LargestUsable].has_value(); });
    TableBuilder<ProcessSample> rows("processes", "Processes", std::move(processes));
    // keyInRow() depends on the positions of these three columns.
    rows.column("name", "Name", Format::Text, [](Item p) { return p.key.name; });
    rows.column("pid", "Pid", Format::Number, [](Item p) { return p.key.pid; });
    rows.column(
        "start_time", "Start", Format::Number, [](Item p) { return p.key.startTime; }, "In the system's own unit");
    constexpr std::array titles{"Virtual", "Resident", "Committed", "Free", "Largest usable", "Mappings"};
    for (const Gauge gauge : allOf<Gauge>()) {
        rows.column(std::string(nameOf(gauge)), titles[indexOf(gauge)],
                    gauge == Gauge::Mappings ? Format::Count : Format::Size,
                    [gauge](Item p) { return p.readings[gauge]; });
    }
    rows.column("running", "Running", Format::Text,
                [last = std::move(latest)](Item p) { return last->find(p.key) != nullptr; });
    rows.table.identity = rows.byRow(
        [](Item p) { return (p.key.startTime << 32 ^ p.key.pid.value_or(0)) + std::hash<std::string>()(p.key.name); });
    rows.table.brief = {"name", "pid", "virtual_bytes", "resident_bytes"};
    if (hasMaps) {
        rows.table.brief.emplace_back("largest_usable_bytes");
    }
    return rows.table;
}

ProcessKey keyInRow(const Table& table, std::size_t row) {
    const Cell pid = table.columns[1].cell(row);
    return {pid.integer() ? std::optional(static_cast<Pid>(*pid.integer())) : std::nullopt,
            static_cast<std::uint64_t>(*table.columns[2].cell(row).integer()), *table.columns[0].cell(row).text()};
}

} // namespace fragscope
