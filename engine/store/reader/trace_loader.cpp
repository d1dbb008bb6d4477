#include "engine/store/reader/trace_loader.h"

#include "engine/store/database/schema.h"
#include "engine/store/reader/capture_loader.h"

namespace fragscope {
namespace {

/// Far more failures than a trace keeps, yet few enough to explain each one.
constexpr int mostFailures = 100;

/// `statement` has "{}" for the condition that picks the recording.
sql::Statement selectOf(const sql::Database& database, std::size_t recording, std::string_view statement) {
    return database.prepare(
        fmt::format(fmt::runtime(statement), fmt::format("{} = {}", recordingColumn(database), recording)));
}

bool nextFlag(sql::Statement& row) {
    return row.next() != 0;
}

// A braced list is evaluated left to right, which matches the order of the columns.
void readLists(const sql::Database& database, std::size_t recording, TraceInfo& info) {
    for (auto row = selectOf(database, recording, "SELECT text FROM trace_notes WHERE {}"); row.step();) {
        info.notes.push_back(row.nextText());
    }
    for (auto row = selectOf(database, recording, "SELECT handle, mode, rounded FROM trace_heaps WHERE {}");
         row.step();) {
        info.heaps.push_back({row.next(), requiredEnum<HeapMode>(row.nextText()), nextFlag(row)});
    }
    auto row = selectOf(database, recording,
                        "SELECT call, size, reserve_only, is_change, window_start, window_end, error, stack, "
                        "thread_id, time, count, capture_number FROM trace_failures WHERE {} LIMIT ?");
    for (row.with(mostFailures); row.step();) {
        info.failures.push_back({requiredEnum<Call>(row.nextText()),
                                 std::min(row.next(), highestCeiling),
                                 nextFlag(row),
                                 nextFlag(row),
                                 {std::min(row.next(), highestCeiling), std::min(row.next(), highestCeiling)},
                                 row.nextText(),
                                 row.next<StackId>(),
                                 row.next<std::uint32_t>(),
                                 row.next<std::int64_t>(),
                                 row.next(),
                                 row.next()});
    }
}

Stacks readStacks(const sql::Database& database, std::size_t recording) {
    Stacks stacks;
    auto row =
        selectOf(database, recording,
                 "SELECT site, function, module, file, line, offset FROM trace_frames WHERE {} ORDER BY site, depth");
    while (row.step()) {
        const std::uint64_t site = row.next();
        if (site == stacks.sites.size()) {
            stacks.sites.emplace_back();
        } else if (stacks.sites.empty() || site + 1 != stacks.sites.size()) {
            throw Damage("frames are missing from its trace");
        }
        stacks.sites.back().push_back(
            {row.nextText(), row.nextText(), row.nextText(), row.next<std::uint32_t>(), row.next()});
    }
    StackCoder coder;
    auto chunk = selectOf(database, recording, "SELECT bytes FROM trace_chunks WHERE {} AND stream = ? ORDER BY id");
    for (chunk.with(nameOf(Stream::Stacks)); chunk.step();) {
        coder.decode(chunk.nextText(), stacks);
    }
    return stacks;
}

} // namespace

TracePtr TraceLoader::load(const sql::Database& database) {
    // This statement holds a read transaction open, so the other tables are read as of the same commit.
    auto row = selectOf(database, recording_,
                        "SELECT revision, heap, all_stacks, low_frag, program, event_count, lost, "
                        "failure_count, exit_status, has_exit_capture FROM trace WHERE {}");
    if (!row.step()) {
        throw Damage("its trace has gone");
    }
    if (const std::uint64_t revision = row.next(); !trace_ || revision != revision_) {
        TraceInfo info{{nextFlag(row), nextFlag(row), nextFlag(row)},
                       row.nextText(),
                       row.next(),
                       row.next(),
                       row.next(),
                       row.nextOptional<int>(),
                       nextFlag(row)};
        readLists(database, recording_, info);
        trace_ = std::make_shared<const Trace>(Trace{std::move(info), readStacks(database, recording_)});
        revision_ = revision;
    }
    return trace_;
}

Result<void> EventCursor::readUpTo(const sql::Database& database, std::size_t captureNumber, const EventTaker& take,
                                   Progress& progress) {
    while (!progress.cancelled()) {
        std::string bytes;
        {
            // Each query reads one chunk, since a long read would keep a writer from emptying its log.
            auto chunk = selectOf(database, recording_,
                                  "SELECT id, next_capture, bytes FROM trace_chunks WHERE {} AND id > ? AND stream = ? "
                                  "ORDER BY id LIMIT 1");
            if (!chunk.with(lastChunk_, nameOf(stream_)).step()) {
                return {};
            }
            const auto id = chunk.next<std::int64_t>();
            const std::size_t nextCapture = chunk.next();
            if (nextCapture > captureNumber) {
                return {};
            }
            if (id <= lastChunk_) {
                throw Damage("its trace is out of order");
            }
            lastChunk_ = id;
            nextCapture_ = nextCapture;
            bytes = chunk.nextText();
        }
        decodeEvents(bytes, take);
        progress.report(nextCapture_, captureNumber);
    }
    return failCancelled();
}

} // namespace fragscope
