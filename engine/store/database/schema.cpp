#include "engine/store/database/schema.h"

#include "engine/model/sample.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

// Sizes stand in for end addresses, and offsets for allocation bases, because SQLite stores small integers in fewer
// bytes. A column that ends in _id and names no table refers to strings, with 0 for none. A file can hold several
// recordings, numbered from 1 in the columns "recording"; 0 is for captures that were taken one by one.
// recording_copy.cpp depends on the names of the columns, and has its own list of a recording's tables.
constexpr const char* tables = R"sql(
-- The last three columns are the stamp that write_ahead_log.h describes.
CREATE TABLE file (
    written_by TEXT NOT NULL, finished INTEGER NOT NULL, log_key INTEGER, commits INTEGER, commits_before_log INTEGER);
-- The captures that the window had in its list, in order. The side is 0 or 1 for those that it showed.
CREATE TABLE listed (position INTEGER PRIMARY KEY, number INTEGER, is_pinned INTEGER, side INTEGER);
CREATE TABLE strings (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE processes (
    id INTEGER PRIMARY KEY, os TEXT NOT NULL, host TEXT NOT NULL, pid INTEGER, start_time INTEGER, bits INTEGER,
    name TEXT NOT NULL, user TEXT NOT NULL, command_line TEXT NOT NULL, large_address_aware INTEGER, program TEXT,
    parent_pid INTEGER, is_fork INTEGER);
CREATE TABLE limits (
    id INTEGER PRIMARY KEY, floor INTEGER NOT NULL, ceiling INTEGER NOT NULL, page_size INTEGER NOT NULL,
    granularity INTEGER NOT NULL, stack_guard_gap INTEGER NOT NULL, address_space INTEGER, data INTEGER,
    stack INTEGER, mapping_count INTEGER, commit_bytes INTEGER, commit_per_request INTEGER, huge_pages TEXT);
CREATE TABLE search_windows (
    limits_id INTEGER, start INTEGER, size INTEGER, PRIMARY KEY (limits_id, start, size)) WITHOUT ROWID;
CREATE TABLE snapshots (
    number INTEGER PRIMARY KEY, process_id INTEGER NOT NULL, limits_id INTEGER NOT NULL, keyframe INTEGER NOT NULL,
    title TEXT NOT NULL, time INTEGER, detail TEXT NOT NULL, data_bytes INTEGER, system_commit_bytes INTEGER,
    region_count INTEGER NOT NULL, module_count INTEGER NOT NULL, mapping_count INTEGER, used_bytes INTEGER NOT NULL,
    committed_bytes INTEGER NOT NULL, resident_bytes INTEGER, free_bytes INTEGER, unusable_bytes INTEGER,
    largest_free_bytes INTEGER, largest_usable_bytes INTEGER, thread_count INTEGER, first_thread_id INTEGER,
    failed_request_bytes INTEGER, whole_resident_bytes INTEGER, failed_to_commit INTEGER, recording INTEGER);
-- snapshots has the size of a failed request, and this table the rest. Files from before version 7 have no row here.
CREATE TABLE stated_failures (number INTEGER PRIMARY KEY, step TEXT, start INTEGER, size INTEGER, signal TEXT);
CREATE TABLE stated_summaries (
    number INTEGER PRIMARY KEY, used_bytes INTEGER, committed_bytes INTEGER, free_bytes INTEGER,
    largest_free_bytes INTEGER, free_block_count INTEGER);
CREATE TABLE stated_categories (
    number INTEGER, position INTEGER, name TEXT, size INTEGER, committed_bytes INTEGER,
    PRIMARY KEY (number, position)) WITHOUT ROWID;
CREATE TABLE host_figures (number INTEGER PRIMARY KEY, {hostFigures});
CREATE TABLE kernel_ranges (number INTEGER, start INTEGER, size INTEGER, PRIMARY KEY (number, start)) WITHOUT ROWID;
CREATE TABLE warnings (
    number INTEGER, position INTEGER, text_id INTEGER, code TEXT, PRIMARY KEY (number, position)) WITHOUT ROWID;

-- A row stands for the process's captures from first_capture until gone_at or the next keyframe.
CREATE TABLE regions (
    process_id INTEGER, first_capture INTEGER, start INTEGER, size INTEGER, allocation_offset INTEGER,
    file_offset INTEGER, thread_id INTEGER, flags INTEGER, state_id INTEGER, kind_id INTEGER, role_id INTEGER,
    protection_id INTEGER, allocation_protection_id INTEGER, owner_id INTEGER, label_id INTEGER, section_id INTEGER,
    type_id INTEGER, evidence_id INTEGER, label_kind_id INTEGER, shape_id INTEGER, gone_at INTEGER,
    PRIMARY KEY (process_id, first_capture, start)) WITHOUT ROWID;
CREATE TABLE modules (
    process_id INTEGER, first_capture INTEGER, start INTEGER, size INTEGER, path_id INTEGER, flags INTEGER,
    preferred_base INTEGER, version_id INTEGER, company_id INTEGER, description_id INTEGER, build_id INTEGER,
    gone_at INTEGER, PRIMARY KEY (process_id, first_capture, start)) WITHOUT ROWID;
CREATE TABLE counters (
    number INTEGER, start INTEGER, resident_bytes INTEGER, private_bytes INTEGER, shared_bytes INTEGER,
    dirty_bytes INTEGER, swapped_bytes INTEGER, locked_bytes INTEGER, huge_bytes INTEGER, charged_bytes INTEGER,
    huge_blank_bytes INTEGER, proportional_bytes INTEGER, anonymous_bytes INTEGER, lazily_freed_bytes INTEGER,
    PRIMARY KEY (number, start)) WITHOUT ROWID;
CREATE TABLE pages (
    number INTEGER, start INTEGER, size INTEGER, flags INTEGER, PRIMARY KEY (number, start))  WITHOUT ROWID;

-- The figures of a capture that its timeline needs. They follow from the other tables.
CREATE TABLE memory_figures (number INTEGER PRIMARY KEY, {memoryGauges});
CREATE TABLE memory_totals (number INTEGER PRIMARY KEY, {totals});
CREATE TABLE memory_groups (number INTEGER PRIMARY KEY, kind_id INTEGER, path_id INTEGER, {groupFigures});
CREATE TABLE group_members (
    number INTEGER, position INTEGER, pid INTEGER, name_id INTEGER, resident_bytes INTEGER,
    PRIMARY KEY (number, position)) WITHOUT ROWID;
CREATE TABLE memory_files (
    number INTEGER, position INTEGER, name_id INTEGER, file_count INTEGER, unmapped_bytes INTEGER,
    PRIMARY KEY (number, position)) WITHOUT ROWID;
CREATE TABLE workers (
    number INTEGER, position INTEGER, pid INTEGER, parent_pid INTEGER, copied_bytes INTEGER, shared_bytes INTEGER,
    PRIMARY KEY (number, position)) WITHOUT ROWID;
CREATE TABLE worker_copies (
    number INTEGER, worker INTEGER, position INTEGER, start INTEGER, size INTEGER, copied_bytes INTEGER,
    PRIMARY KEY (number, worker, position)) WITHOUT ROWID;

-- heap_tables.cpp lays out the blob. unread_root_bytes is NULL unless leaks were looked for.
CREATE TABLE heaps (
    number INTEGER PRIMARY KEY, has_pages INTEGER, is_estimate INTEGER, was_busy INTEGER, unread_root_bytes INTEGER,
    knows_registers INTEGER, runs BLOB, spread_bytes INTEGER);
CREATE TABLE heap_allocators (
    number INTEGER, position INTEGER, name TEXT, version TEXT, depth TEXT, header_bytes INTEGER, reason TEXT,
    PRIMARY KEY (number, position)) WITHOUT ROWID;
CREATE TABLE heap_arenas (
    number INTEGER, position INTEGER, allocator INTEGER, role TEXT, start INTEGER, held_bytes INTEGER,
    live_bytes INTEGER, unread_bytes INTEGER, cached_bytes INTEGER, block_count INTEGER, resident_bytes INTEGER,
    returnable_bytes INTEGER, pinned_bytes INTEGER, PRIMARY KEY (number, position)) WITHOUT ROWID;
CREATE TABLE heap_spans (
    number INTEGER, start INTEGER, size INTEGER, arena INTEGER, PRIMARY KEY (number, start)) WITHOUT ROWID;
CREATE TABLE heap_kinds (
    number INTEGER, position INTEGER, basis TEXT, class_id INTEGER, least_size INTEGER, size_limit INTEGER,
    block_count INTEGER, live_bytes INTEGER, pinned_bytes INTEGER, leaked_count INTEGER, leaked_bytes INTEGER,
    leaked_pinned_bytes INTEGER, allocator INTEGER, PRIMARY KEY (number, position)) WITHOUT ROWID;
CREATE TABLE heap_sizes (
    number INTEGER, position INTEGER, block_count INTEGER, live_bytes INTEGER, hole_count INTEGER, hole_bytes INTEGER,
    PRIMARY KEY (number, position)) WITHOUT ROWID;
CREATE TABLE heap_pins (
    number INTEGER, position INTEGER, start INTEGER, size INTEGER, kind INTEGER, pinned_bytes INTEGER,
    PRIMARY KEY (number, position)) WITHOUT ROWID;
CREATE TABLE heap_breaks (
    number INTEGER, address INTEGER, place TEXT, PRIMARY KEY (number, address, place)) WITHOUT ROWID;

CREATE TABLE samples (
    id INTEGER PRIMARY KEY, time INTEGER NOT NULL, host TEXT NOT NULL, total_bytes INTEGER, available_bytes INTEGER,
    load_percent INTEGER, virtual_total_bytes INTEGER, virtual_available_bytes INTEGER, recording INTEGER);
CREATE TABLE sampled_processes (
    id INTEGER PRIMARY KEY, pid INTEGER, start_time INTEGER NOT NULL, name TEXT NOT NULL, parent_pid INTEGER);
-- A row applies until the next row for the same process.
CREATE TABLE readings (
    sample_id INTEGER, process_id INTEGER, running INTEGER NOT NULL, virtual_bytes INTEGER, resident_bytes INTEGER,
    committed_bytes INTEGER, free_bytes INTEGER, largest_usable_bytes INTEGER, mapping_count INTEGER, {memoryGauges},
    PRIMARY KEY (sample_id, process_id)) WITHOUT ROWID;

-- A row for each traced process, which is a member of its recording. Members count from 0. A member's captures are those
-- of its pid from first_capture on. The revision rises with every change to the member's rows in the tables below.
CREATE TABLE trace (
    revision INTEGER, heap INTEGER, all_stacks INTEGER, low_frag INTEGER, program TEXT, event_count INTEGER,
    lost INTEGER, failure_count INTEGER, exit_status INTEGER, has_exit_capture INTEGER, recording INTEGER,
    member INTEGER, pid INTEGER, first_capture INTEGER, children INTEGER, wrappers TEXT, has_ended INTEGER,
    lacks_older_blocks INTEGER, peak_capture INTEGER, peak_bytes INTEGER);
CREATE TABLE trace_notes (text TEXT, recording INTEGER, member INTEGER);
CREATE TABLE trace_heaps (handle INTEGER, mode TEXT, rounded INTEGER, recording INTEGER, member INTEGER);
CREATE TABLE trace_failures (
    call TEXT, size INTEGER, reserve_only INTEGER, is_change INTEGER, window_start INTEGER, window_end INTEGER,
    error TEXT, stack INTEGER, thread_id INTEGER, time INTEGER, count INTEGER, capture_number INTEGER,
    recording INTEGER, member INTEGER);
CREATE TABLE trace_modules (
    path TEXT, build TEXT, recording INTEGER, member INTEGER, PRIMARY KEY (recording, member, path)) WITHOUT ROWID;
CREATE TABLE trace_frames (
    site INTEGER, depth INTEGER, function TEXT, module TEXT, file TEXT, line INTEGER, offset INTEGER,
    recording INTEGER, member INTEGER, PRIMARY KEY (recording, member, site, depth)) WITHOUT ROWID;
-- Events and stacks, as trace_coding.h lays them out. next_capture is the first capture after them.
CREATE TABLE trace_chunks (
    id INTEGER PRIMARY KEY, recording INTEGER, member INTEGER, stream TEXT, next_capture INTEGER, bytes BLOB);
CREATE INDEX trace_by_member ON trace (member);
CREATE INDEX trace_heaps_by_member ON trace_heaps (member);
)sql";

// Views for other SQLite programs. They match what "fragscope-cli query" offers, and memmap shows the last capture.
constexpr const char* views = R"sql(
CREATE VIEW captures AS
SELECT number, nullif(title, '') AS title, strftime('%Y-%m-%dT%H:%M:%fZ', time / 1000.0, 'unixepoch') AS time,
       nullif(host, '') AS host, pid, nullif(name, '') AS name, os, bits, detail,
       region_count, mapping_count, module_count, iif(region_count, used_bytes, nullif(used_bytes, 0)) AS used_bytes,
       iif(region_count, committed_bytes, nullif(committed_bytes, 0)) AS committed_bytes,
       used_bytes - iif(region_count, committed_bytes, nullif(committed_bytes, 0)) AS reserved_bytes,
       resident_bytes, free_bytes, unusable_bytes,
       largest_free_bytes, largest_usable_bytes,
       CASE WHEN free_bytes = unusable_bytes THEN 0.0
            ELSE 1 - 1.0 * largest_usable_bytes / (free_bytes - unusable_bytes) END AS fragmentation,
       parent_pid, {memoryNames}
FROM snapshots JOIN processes ON processes.id = process_id LEFT JOIN memory_figures USING (number);

CREATE VIEW memmap AS
WITH chosen AS (SELECT snapshots.*, os FROM snapshots JOIN processes ON id = process_id ORDER BY number DESC LIMIT 1),
used AS (
    SELECT regions.*, number, os FROM chosen JOIN regions USING (process_id)
    WHERE first_capture BETWEEN keyframe AND number AND (gone_at IS NULL OR gone_at > number)),
edges AS (
    SELECT start, size FROM used
    UNION ALL SELECT ceiling, 0 FROM chosen JOIN limits ON limits.id = limits_id),
gaps AS (SELECT lag(start + size, 1, 0) OVER (ORDER BY start) AS low, start AS high FROM edges)
SELECT start, start + size AS "end", size,
       (SELECT text FROM strings WHERE id = state_id) AS state,
       (SELECT text FROM strings WHERE id = kind_id) AS kind,
       (SELECT text FROM strings WHERE id = role_id) AS role,
       (SELECT text FROM strings WHERE id = type_id) AS type,
       (SELECT text FROM strings WHERE id = protection_id) AS protection,
       start - allocation_offset AS allocation_base,
       (SELECT text FROM strings WHERE id = allocation_protection_id) AS allocation_protection,
       (SELECT text FROM strings WHERE id = owner_id) AS owner,
       (SELECT text FROM strings WHERE id = owner_id AND flags & 2) AS filename,
       CASE WHEN flags & 2 AND os <> 'windows' THEN file_offset END AS file_offset,
       (SELECT text FROM strings WHERE id = section_id) AS section,
       (SELECT text || iif(evidence_id, '?', '') FROM strings WHERE id = label_id) AS label,
       nullif(thread_id, 0) AS thread_id, flags & 1 AS is_shared,
       resident_bytes, private_bytes, shared_bytes, dirty_bytes, swapped_bytes, locked_bytes, huge_bytes, charged_bytes,
       huge_blank_bytes, (SELECT text FROM strings WHERE id = evidence_id) AS evidence,
       proportional_bytes, anonymous_bytes, lazily_freed_bytes, private_bytes AS unique_bytes,
       (SELECT text FROM strings WHERE id = shape_id
        AND label_kind_id IN (SELECT id FROM strings WHERE text = 'named-stack')) AS thread_name
FROM used LEFT JOIN counters USING (number, start)
UNION ALL
SELECT low, high, high - low, 'free', 'none', 'none', 'free', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0,
       NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
FROM gaps WHERE low < high
ORDER BY start;
)sql";

/// A column for each of the figures, under its name.
template <typename Figures>
std::string columnsFor(const Figures& figures, std::string_view type) {
    std::string columns;
    for (const auto figure : figures) {
        columns += fmt::format(R"({}"{}"{})", columns.empty() ? "" : ", ", nameOf(figure), type);
    }
    return columns;
}

} // namespace

void createSchema(const sql::Database& database) {
    database.execute(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};", applicationId, formatVersion));
    database.execute(fmt::format(fmt::runtime(tables), fmt::arg("memoryGauges", columnsFor(memoryGauges, " INTEGER")),
                                 fmt::arg("hostFigures", columnsFor(allOf<HostFigure>(), " INTEGER")),
                                 fmt::arg("totals", columnsFor(allOf<Total>(), " INTEGER")),
                                 fmt::arg("groupFigures", columnsFor(allOf<GroupFigure>(), " INTEGER"))));
    database.execute(fmt::format(fmt::runtime(views), fmt::arg("memoryNames", columnsFor(memoryGauges, ""))));
    database.prepare("INSERT INTO file VALUES (?, 0, 0, 0, 0)").with(FRAGSCOPE_VERSION).step();
}

std::uint64_t versionOf(const sql::Database& database) {
    auto row = database.prepare("PRAGMA user_version");
    return row.step() ? row.next() : 0;
}

std::string columnSince(const sql::Database& database, std::uint64_t version, std::string_view column) {
    return std::string(versionOf(database) >= version ? column : "NULL");
}

std::string recordingColumn(const sql::Database& database) {
    const std::uint64_t version = versionOf(database);
    if (version >= 4) {
        return "recording";
    }
    return version >= 2 ? "(EXISTS (SELECT 1 FROM samples))" : "(0 + 0)";
}

} // namespace fragscope
