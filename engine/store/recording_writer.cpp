#include "engine/store/recording_writer.h"

#include "engine/store/capture_writer.h"
#include "engine/store/files.h"
#include "engine/store/sample_tables.h"
#include "engine/store/schema.h"
#include "engine/store/trace_writer.h"

#include <fmt/core.h>

#include <chrono>

namespace fragscope {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// A copy of the file without its log is at most this far behind, and so is the disk after a power cut.
constexpr std::chrono::seconds checkpointInterval(5);

tl::unexpected<Error> failAsMoved(const fs::path& path) {
    return fail(Cause::System,
                fmt::format("{} was replaced, moved or removed while it was being recorded.", toUtf8(path)));
}

} // namespace

struct RecordingWriter::Open {
    sql::Database database;
    CaptureWriter captures{database};
    SampleWriter samples{database};
    /// Long ago, so that the first capture reaches the file itself at once.
    Clock::time_point lastCheckpoint;
};

RecordingWriter::RecordingWriter(fs::path path, Bytes pageSize) : path_(std::move(path)), pageSize_(pageSize) {}

RecordingWriter::~RecordingWriter() = default;

Result<void> RecordingWriter::create() {
    const auto created = replaceFile(path_, [this](const fs::path& temporary) -> Result<void> {
        try {
            const sql::Database database(toUtf8(temporary), sql::Database::Mode::Create);
            database.execute(fmt::format("PRAGMA page_size = {}; PRAGMA journal_mode = OFF; BEGIN", pageSize_));
            createSchema(database);
            database.execute("COMMIT");
            return {};
        } catch (const sql::Failure& failure) {
            return fail(Cause::System, failure.what());
        }
    });
    return created.map([this] {
        path_ = fs::canonical(path_);
        removeLogOf(path_);
        // NOLINTNEXTLINE(modernize-make-unique): an aggregate whose member cannot be moved.
        open_.reset(new Open{{toUtf8(path_), sql::Database::Mode::Create}});
        open_->database.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    });
}

Result<void> RecordingWriter::append(const Sample& sample, std::span<const TitledCapture> captures,
                                     TraceWriter* trace) {
    return commit([&] {
        if (trace) {
            trace->flush(open_->database, captureCount_ + 1);
        }
        for (const TitledCapture& capture : captures) {
            open_->captures.append(capture);
        }
        captureCount_ += captures.size();
        open_->captures.forgetUnless([&](const Process& process) { return sample.find(keyOf(process)) != nullptr; });
        open_->samples.append(sample);
    });
}

Result<void> RecordingWriter::append(TraceWriter& trace) {
    return commit([&] { trace.flush(open_->database, captureCount_ + 1); });
}

Result<void> RecordingWriter::commit(const std::function<void()>& write) {
    try {
        if (const auto created = open_ ? Result<void>() : create(); !created) {
            return created;
        }
        if (open_->database.hasMoved()) {
            return failAsMoved(path_);
        }
        open_->database.execute("BEGIN");
        write();
        open_->database.execute("COMMIT");
        if (Clock::now() - open_->lastCheckpoint >= checkpointInterval) {
            open_->lastCheckpoint = Clock::now();
            open_->database.execute("PRAGMA wal_checkpoint(PASSIVE)");
        }
        return {};
    } catch (const sql::Failure& failure) {
        return fail(inContext(failure.what()));
    }
}

Result<void> RecordingWriter::finish() {
    const std::unique_ptr<Open> open = std::move(open_);
    if (!open) {
        return {};
    }
    if (open->database.hasMoved()) {
        return failAsMoved(path_);
    }
    try {
        open->database.rollBack();
        open->database.execute("UPDATE file SET finished = 1; PRAGMA wal_checkpoint(TRUNCATE)");
    } catch (const sql::Failure& failure) {
        return fail(inContext(failure.what()));
    }
    try {
        open->database.execute("PRAGMA journal_mode = DELETE");
    } catch (const sql::Failure&) { // NOLINT(bugprone-empty-catch): a reader has it open, and the log is empty anyway
    }
    return {};
}

Bytes RecordingWriter::size() const {
    Bytes total = 0;
    for (const fs::path& part : {path_, fs::path(path_) += "-wal"}) {
        std::error_code missing;
        const Bytes size = fs::file_size(part, missing);
        total += missing ? 0 : size;
    }
    return total;
}

Error RecordingWriter::inContext(std::string_view cause) const {
    return {Cause::System, fmt::format("Cannot write to {}: {}.", toUtf8(path_), cause),
            "What was recorded until now still opens; keep any -wal file beside it."};
}

} // namespace fragscope
