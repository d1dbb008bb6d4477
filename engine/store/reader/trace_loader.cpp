#include "engine/store/reader/trace_loader.h"

#include "engine/base/text.h"
#include "engine/store/database/schema.h"
#include "engine/store/reader/capture_loader.h"

namespace fragscope {
namespace {

/// Far more failures than a trace keeps, yet few enough to explain each one.
constexpr int mostFailures = 100;

constexpr std::uint64_t firstVersionWithMembers = 9;

/// `statement` has "{}" for the condition that picks the process.
sql::Statement selectOf(const sql::Database& database, TraceKey key, std::string_view statement) {
    const std::string member =
        versionOf(database) >= firstVersionWithMembers ? fmt::format(" AND member = {}", key.member) : "";
    return database.prepare(fmt::format(fmt::runtime(statement),
                                        fmt::format("{} = {}{}", recordingColumn(database), key.recording, member)));
}

bool nextFlag(sql::Statement& row) {
    return row.next() != 0;
}

// A braced list is evaluated left to right, which matches the order of the columns.
void readLists(const sql::Database& database, TraceKey key, TraceInfo& info) {
    for (auto row = selectOf(database, key, "SELECT text FROM trace_notes WHERE {}"); row.step();) {
        info.notes.push_back(row.nextText());
    }
    for (auto row = selectOf(database, key, "SELECT handle, mode, rounded FROM trace_heaps WHERE {}"); row.step();) {
        info.heaps.push_back({row.next(), requiredEnum<HeapMode>(row.nextText()), nextFlag(row)});
    }
    auto row = selectOf(database, key,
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
                                 row.next<std::size_t>()});
    }
}

void readMemberFacts(const sql::Database& database, TraceKey key, TraceInfo& info) {
    auto facts = selectOf(
        database, key,
        "SELECT children, wrappers, has_ended, lacks_older_blocks, peak_capture, peak_bytes FROM trace WHERE {}");
    if (facts.step()) {
        info.options.children = nextFlag(facts);
        const std::string wrappers = facts.nextText();
        std::ranges::transform(splitAt(wrappers, '\n'), std::back_inserter(info.options.wrappers),
                               [](std::string_view wrapper) { return std::string(wrapper); });
        info.hasEnded = nextFlag(facts) || info.hasEnded;
        info.lacksOlderBlocks = nextFlag(facts);
        info.peakCapture = facts.next();
        info.peakBytes = facts.next();
    }
    for (auto row = selectOf(database, key, "SELECT path, build FROM trace_modules WHERE {}"); row.step();) {
        std::string& buildId = info.buildIds[row.nextText()];
        buildId = row.nextText();
    }
}

Stacks readStacks(const sql::Database& database, TraceKey key) {
    Stacks stacks;
    auto row =
        selectOf(database, key,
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
    auto chunk = selectOf(database, key, "SELECT bytes FROM trace_chunks WHERE {} AND stream = ? ORDER BY id");
    for (chunk.with(nameOf(Stream::Stacks)); chunk.step();) {
        coder.decode(chunk.nextText(), stacks);
    }
    return stacks;
}

} // namespace

TraceKey traceOfCapture(const sql::Database& database, std::size_t recording, std::optional<Pid> pid,
                        std::size_t number) {
    if (versionOf(database) < firstVersionWithMembers) {
        return {recording};
    }
    auto row =
        database.prepare("SELECT member FROM trace WHERE recording = ? AND pid = ? AND first_capture BETWEEN 1 AND ? "
                         "ORDER BY first_capture DESC LIMIT 1");
    return {recording, row.with(recording, pid, number).step() ? row.next<std::size_t>() : 0};
}

std::vector<TracedPeak> peaksIn(const sql::Database& database) {
    std::vector<TracedPeak> peaks;
    if (versionOf(database) >= firstVersionWithMembers) {
        auto row = database.prepare(
            "SELECT peak_capture, failure_count FROM trace WHERE peak_capture > 0 ORDER BY peak_bytes DESC");
        while (row.step()) {
            peaks.push_back({row.next<std::size_t>(), nextFlag(row)});
        }
    }
    return peaks;
}

TracePtr TraceLoader::load(const sql::Database& database) {
    // This statement holds a read transaction open, so the other tables are read as of the same commit.
    auto row = selectOf(database, key_,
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
        info.hasEnded = info.exitStatus.has_value();
        readLists(database, key_, info);
        if (versionOf(database) >= firstVersionWithMembers) {
            readMemberFacts(database, key_, info);
        }
        trace_ = std::make_shared<const Trace>(Trace{std::move(info), readStacks(database, key_)});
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
            auto chunk = selectOf(database, key_,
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
