#include "engine/store/writer/recording_copy.h"

#include "engine/store/database/schema.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <unordered_map>

namespace fragscope {
namespace {

/// How a column's value changes in the copy. The first six are row numbers, which are shifted above those already in
/// the target.
enum class Meaning : std::uint8_t {
    Capture,
    Process,
    Limits,
    Sample,
    SampledProcess,
    Chunk,
    Plain,
    String,
    Recording,
    Member,
    CommandLine
};

/// The table and key column of each kind of row number, in the order of Meaning.
constexpr std::array<std::pair<const char*, const char*>, 6> numberedRows{{{"snapshots", "number"},
                                                                           {"processes", "id"},
                                                                           {"limits", "id"},
                                                                           {"samples", "id"},
                                                                           {"sampled_processes", "id"},
                                                                           {"trace_chunks", "id"}}};

struct Table {
    const char* name;
    std::uint64_t sinceVersion;
    /// A WHERE clause for the recording's rows. {0} is the condition on the column "recording".
    const char* rows;
    /// The kind of row that the table's column "id" or "process_id" refers to.
    Meaning id = Meaning::Process;
};

constexpr const char* ofItself = "{0}";
constexpr const char* ofItsCaptures = "number IN (SELECT number FROM snapshots WHERE {0})";
constexpr const char* ofItsProcesses = "process_id IN (SELECT process_id FROM snapshots WHERE {0})";
constexpr const char* ofItsSamples = "sample_id IN (SELECT id FROM samples WHERE {0})";

constexpr std::array copiedTables{
    Table{"processes", 1, "id IN (SELECT process_id FROM snapshots WHERE {0})"},
    Table{"limits", 1, "id IN (SELECT limits_id FROM snapshots WHERE {0})", Meaning::Limits},
    Table{"search_windows", 1, "limits_id IN (SELECT limits_id FROM snapshots WHERE {0})"},
    Table{"snapshots", 1, ofItself},
    Table{"kernel_ranges", 2, ofItsCaptures},
    Table{"warnings", 1, ofItsCaptures},
    Table{"regions", 1, ofItsProcesses},
    Table{"modules", 1, ofItsProcesses},
    Table{"counters", 1, ofItsCaptures},
    Table{"pages", 2, ofItsCaptures},
    Table{"heaps", 5, ofItsCaptures},
    Table{"heap_allocators", 5, ofItsCaptures},
    Table{"heap_arenas", 5, ofItsCaptures},
    Table{"heap_spans", 5, ofItsCaptures},
    Table{"heap_kinds", 5, ofItsCaptures},
    Table{"heap_sizes", 5, ofItsCaptures},
    Table{"heap_pins", 5, ofItsCaptures},
    Table{"heap_breaks", 5, ofItsCaptures},
    Table{"memory_figures", 6, ofItsCaptures},
    Table{"memory_totals", 6, ofItsCaptures},
    Table{"memory_groups", 6, ofItsCaptures},
    Table{"group_members", 6, ofItsCaptures},
    Table{"memory_files", 6, ofItsCaptures},
    Table{"workers", 6, ofItsCaptures},
    Table{"worker_copies", 6, ofItsCaptures},
    Table{"stated_failures", 7, ofItsCaptures},
    Table{"stated_summaries", 7, ofItsCaptures},
    Table{"stated_categories", 7, ofItsCaptures},
    Table{"host_figures", 7, ofItsCaptures},
    Table{"samples", 2, ofItself, Meaning::Sample},
    Table{"sampled_processes", 2,
          "id IN (SELECT process_id FROM readings WHERE sample_id IN (SELECT id FROM samples WHERE {0}))",
          Meaning::SampledProcess},
    Table{"readings", 2, ofItsSamples, Meaning::SampledProcess},
    Table{"trace", 3, ofItself},
    Table{"trace_notes", 3, ofItself},
    Table{"trace_heaps", 3, ofItself},
    Table{"trace_failures", 3, ofItself},
    Table{"trace_modules", 9, ofItself},
    Table{"trace_frames", 3, ofItself},
    Table{"trace_chunks", 3, ofItself, Meaning::Chunk}};

Meaning meaningOf(std::string_view column, const Table& table) {
    static const std::unordered_map<std::string_view, Meaning> named{
        {"number", Meaning::Capture},        {"keyframe", Meaning::Capture},     {"first_capture", Meaning::Capture},
        {"gone_at", Meaning::Capture},       {"next_capture", Meaning::Capture}, {"capture_number", Meaning::Capture},
        {"limits_id", Meaning::Limits},      {"sample_id", Meaning::Sample},     {"thread_id", Meaning::Plain},
        {"first_thread_id", Meaning::Plain}, {"recording", Meaning::Recording},  {"command_line", Meaning::CommandLine},
        {"peak_capture", Meaning::Capture},  {"member", Meaning::Member}};
    if (column == "id" || column == "process_id") {
        return table.id;
    }
    if (const auto found = named.find(column); found != named.end()) {
        return found->second;
    }
    return column.ends_with("_id") ? Meaning::String : Meaning::Plain;
}

std::vector<std::string> columnsOf(const sql::Statement& rows) {
    std::vector<std::string> names(static_cast<std::size_t>(sqlite3_column_count(rows.handle())));
    for (int i = 0; std::string& name : names) {
        name = sqlite3_column_name(rows.handle(), i++);
    }
    return names;
}

std::uint64_t numberFrom(const sql::Database& database, const std::string& select) {
    auto row = database.prepare(select);
    return row.step() ? row.next() : 0;
}

class Copier {
public:
    Copier(const sql::Database& source, std::size_t recording, const CopyTarget& target)
        : source_(source), target_(target), isOfRecording_(fmt::format("{} = {}", recordingColumn(source), recording)),
          selectString_(source.prepare("SELECT text FROM strings WHERE id = ?")) {
        for (std::size_t i = 0; i < shifts_.size(); ++i) {
            shifts_[i] = highestInTarget(static_cast<Meaning>(i));
        }
        shiftOf(Meaning::Capture) =
            target.firstNumber - numberFrom(source, "SELECT min(number) FROM snapshots WHERE " + isOfRecording_);
    }

    /// False if it was cancelled.
    bool copy(const Table& table, const Progress& progress) {
        auto rows = source_.prepare(fmt::format("SELECT * FROM {} WHERE {}", table.name,
                                                fmt::format(fmt::runtime(table.rows), isOfRecording_)));
        const std::vector<std::string> present = columnsOf(rows);
        std::vector<std::pair<Meaning, int>> columns;
        for (const std::string& name :
             columnsOf(target_.database.prepare(fmt::format("SELECT * FROM {}", table.name)))) {
            // SQLite reads a column past the last as NULL, which is right for one that an older file lacks.
            columns.emplace_back(meaningOf(name, table), std::ranges::find(present, name) - present.begin());
        }
        sql::Statement& insert = target_.database.inserter(table.name, columns.size());
        while (!progress.cancelled() && rows.step()) {
            insert.with();
            for (const auto& [meaning, column] : columns) {
                bind(insert, meaning, rows, column);
            }
            insert.step();
        }
        return !progress.cancelled();
    }

    CopiedRecording outcome() {
        return {static_cast<std::ptrdiff_t>(shiftOf(Meaning::Capture)),
                static_cast<std::size_t>(highestInTarget(Meaning::Capture))};
    }

private:
    std::uint64_t& shiftOf(Meaning numbered) { return shifts_.at(static_cast<std::size_t>(numbered)); }

    std::uint64_t highestInTarget(Meaning numbered) const {
        const auto [table, key] = numberedRows.at(static_cast<std::size_t>(numbered));
        return numberFrom(target_.database, fmt::format("SELECT max({}) FROM {}", key, table));
    }

    void bind(sql::Statement& insert, Meaning meaning, const sql::Statement& row, int column) {
        if (meaning == Meaning::Recording) {
            insert.bind(target_.recording);
        } else if (meaning == Meaning::Member) {
            // An older file has no such column, and its one process is member 0.
            insert.bind(sqlite3_column_int64(row.handle(), column));
        } else if (meaning == Meaning::CommandLine && target_.contents == Contents::LeftOut) {
            insert.bind("");
        } else if (meaning == Meaning::Plain || meaning == Meaning::CommandLine ||
                   sqlite3_column_int64(row.handle(), column) == 0) {
            // An id of NULL or 0 stands for none.
            insert.bindColumn(row, column);
        } else {
            const auto id = static_cast<std::uint64_t>(sqlite3_column_int64(row.handle(), column));
            meaning == Meaning::String ? insert.bind(stringInTarget(id)) : insert.bind(id + shiftOf(meaning));
        }
    }

    /// A string that the source lacks is missing from the copy too, so that the damage still shows.
    std::int64_t stringInTarget(std::uint64_t id) {
        const auto [entry, isNew] = strings_.try_emplace(id, -1);
        if (isNew && selectString_.with(id).step()) {
            entry->second = target_.strings.idOf(selectString_.nextText());
        }
        return entry->second;
    }

    const sql::Database& source_;
    const CopyTarget& target_;
    std::string isOfRecording_;
    sql::Statement selectString_;
    std::array<std::uint64_t, numberedRows.size()> shifts_{};
    std::unordered_map<std::uint64_t, std::int64_t> strings_;
};

} // namespace

Result<CopiedRecording> copyRecording(const sql::Database& source, std::size_t recording, const CopyTarget& target,
                                      Progress& progress) {
    // This statement holds a read transaction open, so the other tables are read as of the same commit.
    auto oneCommit = source.prepare("SELECT 1 FROM file");
    oneCommit.step();
    Copier copier(source, recording, target);
    const std::uint64_t version = versionOf(source);
    for (std::size_t done = 0; const Table& table : copiedTables) {
        progress.report(done++, copiedTables.size());
        if (version >= table.sinceVersion && !copier.copy(table, progress)) {
            return failCancelled();
        }
    }
    return copier.outcome();
}

} // namespace fragscope
