#include "engine/source/recording.h"

#include "engine/analysis/names/names.h"
#include "engine/analysis/usage/history.h"
#include "engine/source/trace_player.h"

#include <fmt/core.h>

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

    Result<void> withEntries(const std::function<void(std::span<const CaptureEntry>)>& look) override {
        const std::scoped_lock lock(mutex_);
        return reader_.catchUp().map([&] { look(reader_.entries()); });
    }

    // These are read once, as the file is opened.
    std::span<const ListedCapture> listed() const override { return reader_.listed(); }
    bool holdsCommandLines() const override { return reader_.holdsCommandLines(); }
    bool isTraced(const CaptureEntry& entry) const override { return reader_.isTrace(entry.recording); }

    Result<std::ptrdiff_t> copyInto(FileComposer& file, std::size_t recording, Contents contents,
                                    Progress& progress) override {
        const std::scoped_lock lock(mutex_);
        return reader_.copyInto(file, recording, contents, progress);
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
        return isTraced(entry) ? playerOf(entry).momentAt(entry, capture, progress) : nullptr;
    }

    Result<std::vector<Event>> mappingCalls(const CaptureEntry& entry, Progress& progress) override {
        const std::scoped_lock lock(mutex_);
        return isTraced(entry) ? playerOf(entry).mappingCalls(entry, progress) : std::vector<Event>();
    }

private:
    TracePlayer& playerOf(const CaptureEntry& entry) {
        return players_.try_emplace(entry.recording, reader_, entry.recording).first->second;
    }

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
    std::map<std::size_t, TracePlayer> players_;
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
    Result<void> withEntries(const std::function<void(std::span<const CaptureEntry>)>& look) override {
        look({});
        return {};
    }
    Result<std::ptrdiff_t> copyInto(FileComposer& /*file*/, std::size_t /*recording*/, Contents /*contents*/,
                                    Progress& /*progress*/) override {
        return fail(Cause::NotFound, "a log of figures holds no map");
    }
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

Result<CaptureEntry> entryNumbered(Recording& recording, std::size_t number) {
    Result<CaptureEntry> result = fail(Cause::NotFound, fmt::format("The file has no capture {}.", number));
    const auto find = [&](std::span<const CaptureEntry> entries) {
        const auto found = std::ranges::lower_bound(entries, number, {}, &CaptureEntry::number);
        if (found != entries.end() && found->number == number) {
            result = *found;
        }
    };
    return recording.withEntries(find).and_then([&] { return result; });
}

bool isOneProcess(const Process& one, const Process& other) {
    const auto identity = [](const Process& p) { return std::tie(p.pid, p.startTime, p.os, p.bits, p.host, p.name); };
    return one.isSameAs(other) || identity(one) == identity(other);
}

std::vector<CaptureEntry> historyOf(std::span<const CaptureEntry> entries, const CaptureEntry& chosen) {
    std::vector<CaptureEntry> history;
    std::ranges::copy_if(entries, std::back_inserter(history), [&](const CaptureEntry& entry) {
        return entry.number <= chosen.number && entry.recording == chosen.recording &&
               isOneProcess(entry.process, chosen.process);
    });
    return history;
}

} // namespace fragscope
