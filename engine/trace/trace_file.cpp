#include "engine/trace/trace_file.h"

#include "engine/analysis/usage/summary.h"
#include "engine/scan/scan.h"

#include <ranges>

namespace fragscope {

bool TraceFile::commit(const std::function<Result<void>()>& write) {
    const std::scoped_lock lock(mutex_);
    if (const auto written = loss_ ? Result<void>() : write(); !written) {
        loss_ = written.error();
    } else if (writer_.isPublished() && onFirstWrite_) {
        std::exchange(onFirstWrite_, {})();
    }
    return !loss_;
}

bool TraceFile::append(const TraceBatch& batch) {
    return commit([&] { return writer_.append(batch); });
}

bool TraceFile::append(TraceWriter& trace, const TitledCapture& capture,
                       const std::function<void(std::size_t)>& onNumber) {
    const Process& process = capture.capture->process();
    const ProcessSample figures = sampleOf(process, summarize(*capture.capture).readings);
    return commit([&] {
        const std::size_t number = writer_.captureCount() + 1;
        trace.noteCapture(number);
        onNumber(number);
        running_[process.pid.value_or(0)] = figures;
        Sample sample = sampleMachine();
        std::ranges::copy(std::views::values(running_), std::back_inserter(sample.processes));
        sample.sortProcesses();
        const TraceBatch batch = trace.takeBatch();
        return writer_.append(sample, {&capture, 1}, &batch);
    });
}

// A file with no capture still needs a sample, to open as a recording.
void TraceFile::close(const TraceBatch& batch) {
    commit([&] {
        running_.erase(batch.pid);
        if (batch.member == 0) {
            first_ = {batch.member, batch.pid, batch.revision + 1, batch.firstCapture, batch.info};
        }
        return writer_.captureCount() > 0 ? writer_.append(batch) : writer_.append(sampleMachine(), {}, &batch);
    });
}

void TraceFile::addNote(std::string text) {
    if (first_) {
        first_->info.notes.push_back(std::move(text));
        append(*first_);
    }
}

void TraceFile::finish() {
    if (const auto finished = writer_.finish(); !finished && !loss_) {
        loss_ = finished.error();
    }
    if (!writer_.isPublished() && !loss_) {
        loss_ = writer_.output().failure(Cause::TargetGone, "the program could not be captured even once");
    }
}

std::optional<Error> TraceFile::loss() const {
    const std::scoped_lock lock(mutex_);
    return loss_;
}

} // namespace fragscope
