#include "engine/store/output/file_kinds.h"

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
    return head.starts_with("\x89PNG") ? std::optional(FileKind::Picture) : std::nullopt;
}

std::string_view describe(FileKind kind) {
    switch (kind) {
    case FileKind::Captures: return "a capture file";
    case FileKind::Csv: return "an exported CSV file";
    case FileKind::Metrics: return "a file of fragscope's metrics";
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
