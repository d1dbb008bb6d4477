#include "engine/store/writer/recording_writer.h"

#include "engine/base/units.h"
#include "engine/os/files.h"
#include "engine/store/database/sample_tables.h"
#include "engine/store/database/schema.h"
#include "engine/store/database/write_ahead_log.h"
#include "engine/store/writer/capture_writer.h"
#include "engine/store/writer/trace_writer.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

tl::unexpected<Error> failAsMoved(const OutputFile& output) {
    return fail(Cause::System,
                fmt::format("{} was replaced, moved or removed while it was being recorded.", output.name()));
}

} // namespace

struct RecordingWriter::Open {
    LogKeeper log;
    sql::Database database = sql::Database::inMemory();
    CaptureWriter captures{database};
    SampleWriter samples{database};
};

RecordingWriter::RecordingWriter(OutputFile output, Contents contents, Bytes pageSize)
    : output_(std::move(output)), contents_(contents), pageSize_(pageSize) {}

RecordingWriter::~RecordingWriter() = default;

Result<void> RecordingWriter::append(const Sample& sample, std::span<const TitledCapture> captures,
                                     const TraceBatch* trace) {
    const auto write = [&] {
        if (trace) {
            trace->write(open_->database, captureCount_ + 1);
        }
        for (std::size_t number = captureCount_; const TitledCapture& capture : captures) {
            open_->captures.append(capture, ++number, contents_, soleRecording);
        }
        open_->captures.forgetUnless([&](const Process& process) { return sample.find(keyOf(process)) != nullptr; });
        open_->samples.append(sample);
    };
    return commit(write, captures.size(), trace == nullptr || !captures.empty() || !output_.isOccupied());
}

Result<void> RecordingWriter::append(const TraceBatch& trace) {
    return commit([&] { trace.write(open_->database, captureCount_ + 1); }, 0, false);
}

Result<void> RecordingWriter::commit(const std::function<void()>& write, std::size_t captureCount, bool isARound) {
    try {
        if (const auto started = open_ ? Result<void>() : startDraft(); !started) {
            return started;
        }
        if (open_->database.hasMoved()) {
            return failAsMoved(output_);
        }
        open_->database.execute("BEGIN");
        write();
        open_->log.stamp(open_->database);
        open_->database.execute("COMMIT");
        captureCount_ += captureCount;
        if (isPublished_) {
            open_->log.checkpointIfDue(open_->database);
        }
        return !isPublished_ && isARound ? publish() : Result<void>();
    } catch (const sql::Failure& cause) {
        return fail(failure(cause.what()));
    }
}

Result<void> RecordingWriter::startDraft() {
    return output_.startDraft().map([this](const std::filesystem::path& draft) {
        open_ = std::make_unique<Open>();
        open_->database = {toUtf8(draft), sql::Database::Mode::Create};
        // No journal is needed, as a draft that fails half way is discarded.
        open_->database.execute(fmt::format("PRAGMA page_size = {}; PRAGMA journal_mode = OFF; BEGIN", pageSize_));
        createSchema(open_->database);
        open_->database.execute("COMMIT");
    });
}

// SQLite names the log after the path that it opened, so the draft is closed and then reopened under its final name.
Result<void> RecordingWriter::publish() {
    // Switch to WAL before publishing, or a quick reader would assume that the file never changes.
    open_->database.execute("PRAGMA journal_mode = WAL");
    open_->database = sql::Database::inMemory();
    return output_.publish().map([this] {
        isPublished_ = true;
        open_->database = {toUtf8(output_.path()), sql::Database::Mode::Create};
        open_->database.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
        open_->log.attach(open_->database);
    });
}

Result<void> RecordingWriter::finish() {
    const std::unique_ptr<Open> open = std::move(open_);
    if (!open || !isPublished_) {
        return {};
    }
    if (open->database.hasMoved()) {
        return failAsMoved(output_);
    }
    try {
        open->database.rollBack();
        // A reader ignores a finished file's log, so all other data must reach the file before the "finished" flag.
        open->database.execute("PRAGMA wal_checkpoint(FULL); BEGIN; UPDATE file SET finished = 1");
        open->log.stamp(open->database);
        open->database.execute("COMMIT; PRAGMA wal_checkpoint(TRUNCATE)");
    } catch (const sql::Failure& cause) {
        return fail(failure(cause.what()));
    }
    try {
        open->database.execute("PRAGMA journal_mode = DELETE");
    } catch (const sql::Failure&) { // NOLINT(bugprone-empty-catch): a reader has it open, and the log is empty anyway
    }
    return {};
}

Bytes RecordingWriter::size() const {
    return sizeWithLog(output_.path());
}

Error RecordingWriter::failure(std::string_view cause) const {
    if (!isPublished_) {
        Error error = output_.failure(Cause::System, cause);
        error.advice = "Nothing was saved." + (error.advice.empty() ? "" : ' ' + error.advice);
        return error;
    }
    return {Cause::System, fmt::format("Cannot write to {}: {}.", output_.name(), cause),
            fmt::format("What was recorded until then{} still opens; keep any -wal file beside it.",
                        captureCount_ == 0 ? "" : fmt::format(" ({})", formatCount(captureCount_, "capture")))};
}

} // namespace fragscope
