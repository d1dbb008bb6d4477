#include "engine/report/process_table.h"

#include "engine/report/table_builder.h"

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
    if (std::ranges::any_of(*rows.items(), [](Item p) { return p.process.os == Os::Windows; })) {
        rows.table.brief.insert(rows.table.brief.end() - 1, "window_title");
    }
    return rows.table;
}

} // namespace fragscope
