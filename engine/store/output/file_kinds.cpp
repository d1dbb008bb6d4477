#include "engine/store/output/file_kinds.h"

#include "engine/base/text.h"
#include "engine/os/streams.h"
#include "engine/store/database/file_header.h"
#include "engine/store/database/schema.h"
#include "engine/store/database/write_ahead_log.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

namespace fs = std::filesystem;

/// Maps a key that identifies a recording or capture across files to its number of rounds or copies.
using Outlines = std::map<std::string, std::uint64_t>;

/// Returns nullopt if the file is damaged or from a newer fragscope.
std::optional<Outlines> outlinesOf(const fs::path& path, Backup of) {
    Outlines outlines;
    if (kindOfFile(path) != FileKind::Captures) {
        return outlines;
    }
    try {
        const sql::Database database = openWithOwnLog(path);
        const auto add = [&](std::string_view select) {
            for (auto rows = database.prepare(select); rows.step();) {
                std::uint64_t& count = outlines[rows.nextText()];
                count = std::max(count, rows.next());
            }
        };
        if (versionOf(database) > formatVersion) {
            return std::nullopt;
        }
        if (versionOf(database) >= 2) {
            add(fmt::format("SELECT 'recording ' || min(time) || min(host), count(*) FROM samples GROUP BY {}",
                            recordingColumn(database)));
        }
        if (of == Backup::OfAnyCapture) {
            add("SELECT printf('%d %d %d', time, region_count, used_bytes), count(*) FROM snapshots GROUP BY 1");
        }
        return outlines;
    } catch (const sql::Failure&) {
        return std::nullopt;
    }
}

/// A pprof profile with fragscope's comment in its gzip header, or lines such as "main;load 4096".
bool holdsStacks(const fs::path& path) {
    const std::string head = headOf(path, 64 * kibibyte);
    if (head.starts_with("\x1f\x8b")) {
        return head.find("fragscope") == 10;
    }
    const std::string whole = head.substr(0, head.rfind('\n') + 1);
    const auto endsInANumber = [](std::string_view line) {
        const std::size_t last = line.find_last_not_of("0123456789");
        return last < line.size() - 1 && line[last] == ' ';
    };
    return whole.find(';') != std::string::npos && std::ranges::all_of(splitAt(whole, '\n'), endsInANumber);
}

} // namespace

std::optional<FileKind> kindOfFile(const fs::path& path) {
    const std::string head = headOf(path, fileHeaderSize);
    if (startsAsCaptureFile(head)) {
        return FileKind::Captures;
    }
    if (head.starts_with("time,") || head.starts_with("time\r")) {
        return FileKind::Csv;
    }
    if (head.starts_with("# HELP fragscope_")) {
        return FileKind::Metrics;
    }
    if (head.starts_with("\x89PNG")) {
        return FileKind::Picture;
    }
    if (head.starts_with("<!DOCTYPE html>") && head.find(R"(content="fragscope")") != std::string::npos) {
        return FileKind::Report;
    }
    return holdsStacks(path) ? std::optional(FileKind::Stacks) : std::nullopt;
}

std::string_view describe(FileKind kind) {
    switch (kind) {
    case FileKind::Captures: return "a capture file";
    case FileKind::Csv: return "an exported CSV file";
    case FileKind::Metrics: return "a file of fragscope's metrics";
    case FileKind::Stacks: return "a file of exported call stacks";
    case FileKind::Report: return "a report that fragscope wrote";
    case FileKind::Picture: break;
    }
    return "a PNG picture";
}

bool holdsARecording(const fs::path& path) {
    const auto recordings = outlinesOf(path, Backup::OfRecordings);
    return !recordings || !recordings->empty();
}

bool wouldLoseSomething(const fs::path& old, const fs::path& replacement, Backup of) {
    const auto before = outlinesOf(old, of);
    if (!before || before->empty()) {
        return !before;
    }
    Outlines after = outlinesOf(replacement, of).value_or(Outlines());
    return std::ranges::any_of(*before, [&](const auto& outline) { return after[outline.first] < outline.second; });
}

} // namespace fragscope
