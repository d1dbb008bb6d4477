#include "engine/store/output/file_kinds.h"

#include "engine/os/streams.h"
#include "engine/store/database/file_header.h"
#include "engine/store/database/schema.h"
#include "engine/store/database/write_ahead_log.h"

#include <fmt/core.h>

namespace fragscope {
namespace {

namespace fs = std::filesystem;

/// Enough of a recording to know it again in another file.
struct Outline {
    std::int64_t startTime = 0;
    std::string host;
    std::uint64_t rounds = 0;

    bool isPartOf(const Outline& other) const {
        return startTime == other.startTime && host == other.host && rounds <= other.rounds;
    }
};

/// Nothing if that cannot be told.
std::optional<std::vector<Outline>> recordingsIn(const fs::path& path) {
    std::vector<Outline> outlines;
    if (kindOfFile(path) != FileKind::Captures) {
        return outlines;
    }
    try {
        const sql::Database database = openWithOwnLog(path);
        if (versionOf(database) > formatVersion) {
            return std::nullopt;
        }
        if (versionOf(database) >= 2) {
            auto rows = database.prepare(fmt::format("SELECT min(time), min(host), count(*) FROM samples GROUP BY {}",
                                                     recordingColumn(database)));
            while (rows.step()) {
                outlines.push_back({rows.next<std::int64_t>(), rows.nextText(), rows.next()});
            }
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
    const auto recordings = recordingsIn(path);
    return !recordings || !recordings->empty();
}

bool wouldLoseARecording(const fs::path& old, const fs::path& replacement) {
    const auto before = recordingsIn(old);
    if (!before || before->empty()) {
        return !before;
    }
    const std::vector<Outline> after = recordingsIn(replacement).value_or(std::vector<Outline>());
    return std::ranges::any_of(*before, [&](const Outline& was) {
        return std::ranges::none_of(after, [&](const Outline& now) { return was.isPartOf(now); });
    });
}

} // namespace fragscope
