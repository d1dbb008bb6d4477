#include "engine/source/recording.h"

#include "engine/analysis/history.h"
#include "engine/analysis/names.h"
#include "engine/source/trace_player.h"

#include <mutex>

namespace fragscope {
namespace {

constexpr std::size_t samplesAtOnce = 64;

class FileRecording : public Recording {
public:
    explicit FileRecording(CaptureReader reader) : reader_(std::move(reader)), hasSamples_(reader_.hasSamples()) {}

    Result<CapturePtr> load(const CaptureEntry& entry, Progress& progress) override {
        const std::scoped_lock lock(mutex_);
        return reader_.load(entry, progress).map(withNames);
    }

    Result<std::vector<CaptureEntry>> entriesAfter(std::size_t number) override {
        const std::scoped_lock lock(mutex_);
        return reader_.catchUp().map([&] {
            const auto& all = reader_.entries();
            return std::vector(std::ranges::upper_bound(all, number, {}, &CaptureEntry::number), all.end());
        });
    }

    bool isFinished() override {
        const std::scoped_lock lock(mutex_);
        return reader_.finished();
    }

    bool hasSamples() const override { return hasSamples_; }

    Result<void> readSamples(const std::function<void(Sample)>& take, Progress& progress) override {
        if (auto caughtUp = catchUp(); !caughtUp) {
            return caughtUp;
        }
        while (!progress.cancelled()) {
            const std::scoped_lock lock(mutex_);
            const auto more = hasSamples_ ? reader_.readSamples(cursor_, samplesAtOnce, take) : takeEntry(take);
            if (!more || !*more) {
                return more.map([](bool) {});
            }
        }
        return failCancelled();
    }

    void rewindSamples() override {
        const std::scoped_lock lock(mutex_);
        cursor_ = {};
        entriesTaken_ = 0;
    }

    Result<TracedMomentPtr> traceAt(const CaptureEntry& entry, const CapturePtr& capture, Progress& progress) override {
        const std::scoped_lock lock(mutex_);
        return reader_.hasTrace() ? player_.momentAt(entry, capture, progress) : nullptr;
    }

    Result<std::vector<Event>> mappingCalls(std::optional<std::size_t> captureNumber, Progress& progress) override {
        const std::scoped_lock lock(mutex_);
        return reader_.hasTrace() ? player_.mappingCalls(captureNumber, progress) : std::vector<Event>();
    }

private:
    Result<void> catchUp() {
        const std::scoped_lock lock(mutex_);
        return reader_.catchUp();
    }

    bool takeEntry(const std::function<void(Sample)>& take) {
        if (entriesTaken_ == reader_.entries().size()) {
            return false;
        }
        const CaptureEntry& entry = reader_.entries()[entriesTaken_++];
        take({entry.time.value_or(0), entry.process.host, {}, {{keyOf(entry.process), readingsOf(entry.figures)}}});
        return true;
    }

    std::mutex mutex_;
    CaptureReader reader_;
    TracePlayer player_{reader_};
    bool hasSamples_;
    SampleCursor cursor_;
    std::size_t entriesTaken_ = 0;
};

class HeldSamples : public Recording {
public:
    explicit HeldSamples(std::vector<Sample> samples) : samples_(std::move(samples)) {}

    Result<CapturePtr> load(const CaptureEntry& /*entry*/, Progress& /*progress*/) override {
        return fail(Cause::NotFound, "A log of figures holds no map.");
    }
    Result<std::vector<CaptureEntry>> entriesAfter(std::size_t /*number*/) override { return {}; }
    bool isFinished() override { return true; }
    bool hasSamples() const override { return true; }

    Result<void> readSamples(const std::function<void(Sample)>& take, Progress& /*progress*/) override {
        if (!isRead_.exchange(true)) {
            std::ranges::for_each(samples_, take);
        }
        return {};
    }
    void rewindSamples() override { isRead_ = false; }

private:
    std::vector<Sample> samples_;
    std::atomic<bool> isRead_ = false;
};

} // namespace

RecordingPtr recordingOf(CaptureReader reader) {
    return std::make_shared<FileRecording>(std::move(reader));
}

RecordingPtr recordingOf(std::vector<Sample> samples) {
    return std::make_shared<HeldSamples>(std::move(samples));
}

bool isOf(const CaptureEntry& entry, const Process& process) {
    return entry.process.isSameAs(process) || entry.process == process;
}

std::vector<CaptureEntry> historyOf(std::span<const CaptureEntry> entries, const CaptureEntry& chosen) {
    std::vector<CaptureEntry> history;
    std::ranges::copy_if(entries, std::back_inserter(history), [&](const CaptureEntry& entry) {
        return entry.number <= chosen.number && isOf(entry, chosen.process);
    });
    return history;
}

} // namespace fragscope
