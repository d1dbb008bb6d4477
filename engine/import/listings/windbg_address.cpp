// The output of WinDbg's !address, for a Windows process or a Linux core.

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/import/listings/windbg_rows.h"
#include "engine/import/reading/address_space.h"
#include "engine/import/reading/linux_listing.h"
#include "engine/import/reading/windows_listing.h"

#include <fmt/format.h>

namespace fragscope::formats {
namespace {

bool isHeader(const Line& line) {
    return line.has("BaseAddr") && (line.has("EndAddr+1") || line.has("EndAddress+1"));
}

/// The path of the row's file. It is in quotes, except in the oldest layout, where it is all of `detail`.
std::string_view pathOf(const WindbgRow& row) {
    if (row.usage != "Image" && !row.usage.ends_with("MappedFile")) {
        return {};
    }
    const std::string_view path =
        contains(row.detail, "\"") ? upTo(Line{.text = row.detail}.after("\""), "\"") : row.detail;
    return path == "PageFile" ? "" : path;
}

/// Parses the pid and thread id from "[~0; PID.TID]" or "[PID.TID; ~0]". Both are hexadecimal.
std::optional<std::pair<Pid, std::uint32_t>> threadOf(std::string_view detail) {
    const std::string_view before = upTo(detail, ".");
    const auto pid = parseNumber<Pid>(before.substr(before.find_last_of("[ ") + 1), 16);
    const auto thread = parseNumber<std::uint32_t>(upTo(Line{.text = detail}.after("."), ";]"), 16);
    return pid && thread ? std::optional(std::pair(*pid, *thread)) : std::nullopt;
}

void nameRow(const WindbgRow& listed, WindowsRow& row, CaptureInfo& info) {
    const std::string usage = lowerCase(std::string(listed.usage));
    const std::string width = usage.ends_with("64") ? "64-bit " : "";
    if (usage.starts_with("stack") || usage.starts_with("teb")) {
        const bool isStack = usage.starts_with("stack");
        row.block.role = isStack ? Role::Stack : Role::System;
        row.label = width + (isStack ? "stack" : "TEB");
        if (const auto thread = threadOf(listed.detail)) {
            info.process.pid = thread->first;
            row.block.threadId = thread->second;
            row.label += fmt::format(" of thread {}", thread->second);
        }
    } else if (usage.starts_with("heap") || usage.starts_with("pageheap")) {
        const Line detail{.text = listed.detail};
        const auto handle = parseAddress(upTo(detail.has("Handle:") ? detail.after("Handle:") : detail.text, ";]"));
        row.block.role = Role::Heap;
        row.label = width + (handle ? fmt::format("heap {:#x}", *handle) : "heap");
    } else if (usage.starts_with("peb")) {
        row.block.role = Role::System;
        row.label = width + "PEB";
    } else if (usage == "other" && listed.detail.starts_with('[')) {
        row.block.role = Role::System;
        row.label = upTo(listed.detail.substr(1), "]");
    }
}

/// The rows of one table, with the lines among them that could not be read.
class Table {
public:
    void add(const WindbgRow& row) {
        log.read(row.range);
        rows_.push_back(row);
    }

    WindbgRow* last() { return rows_.empty() ? nullptr : &rows_.back(); }

    void finish(Import& import) {
        const bool isLinux =
            std::ranges::any_of(rows_, [](const WindbgRow& row) { return pathOf(row).starts_with('/'); });
        CaptureInfo info;
        const std::vector<Range> lost = log.reportLosses(info);
        info.process.bits = std::ranges::any_of(rows_, &WindbgRow::isWide) ? 64 : 32;
        isLinux ? finishLinux(std::move(info), import) : finishWindows(std::move(info), !lost.empty(), import);
        *this = {};
    }

    RowLog log;

private:
    void finishWindows(CaptureInfo info, bool lostRows, Import& import) const {
        WindowsListing listing;
        listing.info = std::move(info);
        listing.explainsGaps = lostRows;
        const bool marksAllocations = std::ranges::any_of(rows_, &WindbgRow::startsAllocation);
        Region previous;
        for (const WindbgRow& row : rows_) {
            if (row.state == memFree) {
                listing.addFree(row.range);
            } else if (row.state != 0) {
                Region block = windowsRegion(row.range, row.range.start, 0, row.state, row.protect, row.type);
                const bool hasSameFile = !pathOf(row).empty() && listing.files.contains(previous.allocationBase) &&
                                         listing.files.at(previous.allocationBase).path == pathOf(row);
                if (previous.range.end == row.range.start && previous.kind == block.kind && !row.startsAllocation &&
                    (marksAllocations || hasSameFile)) {
                    block.allocationBase = previous.allocationBase;
                }
                if (!pathOf(row).empty()) {
                    listing.files.try_emplace(block.allocationBase, WindowsFile{std::string(pathOf(row))});
                }
                nameRow(row, listing.add(block, row.line), listing.info);
                previous = block;
            }
            // Only a WoW64 process has both 32-bit and 64-bit stacks.
            listing.isWow64 = listing.isWow64 || row.usage == "Stack32" || row.usage == "Stack64";
        }
        listing.finish(import);
    }

    // For a Linux core, WinDbg gives gaps no state, and reports everything else as private and committed.
    void finishLinux(CaptureInfo info, Import& import) const {
        LinuxListing listing;
        listing.info = std::move(info);
        listing.namesItsStack = false;
        listing.namesModules = true;
        std::vector<Range> listed;
        for (const WindbgRow& row : rows_) {
            listed.push_back(row.range);
            if (row.state != 0 && row.state != memFree) {
                Protection access = windowsProtection(row.protect).value_or(Protection{});
                // WinDbg reports all writable and executable memory as copy-on-write.
                access.copyOnWrite = false;
                listing.add({.range = row.range, .backing = listing.backingFor(pathOf(row)), .protection = access},
                            row.line);
            }
        }
        // A complete table runs from 0 to the stack, which lies just below the ceiling.
        const RangeSet covered(std::move(listed));
        const Address ceiling = linuxCeiling(Processor::Other, covered.hull().end, 4 * kibibyte);
        if (!covered.hull().contains(Range{0, ceiling - ceiling / 256}) || covered.ranges().size() > 1) {
            listing.unlisted = outside(covered);
            listing.info.warn(WarningCode::UnknownFreeSpace,
                              "The list covers only a part of the address space, so the rest and "
                              "the free-space figures are unknown.");
        }
        listing.finish(import);
    }

    std::vector<WindbgRow> rows_;
};

bool looksLikeRow(const Line& line) {
    const auto isBound = [&](std::size_t i) { return line.word(i).ends_with("000") && parseAddress(line.word(i)); };
    return line
        .find([&](std::size_t i) {
            const bool isField = line.word(i - 2).ends_with("Type") || line.word(i - 2).ends_with("State");
            return (line.words[i].starts_with("MEM_") && !isField) ||
                   (isBound(i) && (isBound(i + 1) || line.word(i + 1) == "-"));
        })
        .has_value();
}

} // namespace

bool isWindbgAddressSign(const Line& line) {
    if (line.has("MEM_")) {
        const auto row = parseTableRow(line);
        return row && row->state != 0;
    }
    return isHeader(line) || (line.indexOf("Usage") && line.words.back().starts_with("RegionUsage"));
}

void readWindbgAddress(Import& import) {
    Table table;
    bool inTable = false;
    bool inOldRow = false;
    for (Lines lines = import.lines(); const Line* const line = lines.next();) {
        const auto row = parseTableRow(*line);
        if (isHeader(*line)) {
            table.finish(import);
            inTable = true;
            inOldRow = false;
        } else if (row && (row->state != 0 || (inTable && !row->usage.empty() && !line->has("MEM_")))) {
            table.add(*row);
            inTable = true;
            inOldRow = false;
        } else if (const auto start = parseOldRowStart(*line)) {
            table.add(*start);
            inTable = inOldRow = true;
        } else if (containsIgnoringCase(line->text, "summary") || (line->has("> !") && !line->has("!address"))) {
            inTable = inOldRow = false;
        } else if (inTable && !(inOldRow && readOldField(*line, *table.last()))) {
            // The fields of an unreadable row must not be added to the row before it.
            inOldRow = inOldRow && !looksLikeRow(*line);
            looksLikeRow(*line) ? table.log.lose(*line) : table.log.pass(*line);
        }
    }
    table.finish(import);
}

} // namespace fragscope::formats
