#include "engine/trace/process_tracer.h"

#include "engine/base/compiler.h"
#include "engine/model/capture_builder.h"
#include "engine/monitor/recorder.h"
#include "engine/trace/older_blocks.h"
#include "engine/trace/trace_builder.h"

namespace fragscope {
namespace {

using Clock = std::chrono::steady_clock;
using hook::RecordType;

/// How much may gather while the disk is busy, before the program has to wait.
constexpr Bytes mostPending = 16 * mebibyte;
constexpr Bytes levelWithin = 256 * kibibyte;

CapturePtr withRingLabelled(CapturePtr capture, Range ring) {
    const std::size_t index = capture->regionAt(ring.start);
    Region region = capture->regions()[index];
    if (region.range != ring || !region.isUsed()) {
        return capture;
    }
    CaptureBuilder builder(std::move(capture));
    region.label = builder.internLabel("fragscope's trace buffer", LabelKind::TraceBuffer);
    builder.rename(index, region);
    return std::move(builder).finish().value();
}

class ProcessTracer {
public:
    ProcessTracer(const TraceContext& context, HookedProcess& process, std::size_t member, CapturePtr before)
        : context_(context), plan_(context.plan), process_(process), isJoined_(before != nullptr),
          needsOlder_(process.isLate() && plan_.options.heap),
          builder_(TraceWriter(member, process.pid()), context.namer, std::move(before)) {
        info().options = plan_.options;
        if (!process.obstacle().empty()) {
            info().notes.push_back(process.obstacle() + " This is an ordinary recording, with no calls in it.");
        }
        // A fork's first capture can wait, as most forks exec at once.
        due_ = isJoined_ || !process.obstacle().empty() ? Clock::time_point() : due_;
    }

    TraceInfo run() && {
        while (!process_.hasEnded() && !context_.leave.cancelled()) {
            passOnNotes();
            read();
            if (Clock::now() >= due_ && !process_.hasEnded()) {
                builder_.settleExec(false);
                if (advanceOlder(false)) {
                    capture(isJoined_ && !builder_.writer().hasCapture() ? "joined" : "",
                            isAtNewPeak() ? fullDetail() : Detail::Layout);
                }
            }
            if (const Bytes pending = builder_.writer().pendingBytes();
                pending >= (isCommitting() ? mostPending : mebibyte)) {
                commit();
            }
            builder_.stacks().advanceNaming();
        }
        finish();
        return std::move(info());
    }

private:
    TraceInfo& info() { return builder_.info(); }
    /// The pages tell which holes of the heap take RAM.
    Detail fullDetail() const { return plan_.options.heap ? Detail::Pages : Detail::Counters; }

    bool isAtNewPeak() { return builder_.live().bytes() >= nextPeak_; }

    void read() {
        // Not a lambda, which cannot be told to inline in a portable way.
        struct Taker {
            ProcessTracer& tracer;
            FRAGSCOPE_ALWAYS_INLINE void operator()(const Record& record) const { tracer.take(record); }
        };
        process_.read(Taker{*this});
    }

    FRAGSCOPE_ALWAYS_INLINE void take(const Record& record) {
        if (isAtNewPeak() && record.heading.action == Action::Free && !needsOlder_) [[unlikely]] {
            capture({}, fullDetail());
        }
        if (!isLost_) [[likely]] {
            record.heading.type == RecordType::Event ? builder_.takeEvent(record) : takeOther(record);
        }
    }

    void takeOther(const Record& record) {
        if (Failure* const failure = builder_.take(record)) {
            capture("failed " + std::string(nameOf(failure->call)), fullDetail(), &failure->captureNumber);
        } else if (record.heading.type == RecordType::Start) {
            capture("start", fullDetail());
        } else if (record.heading.type == RecordType::Exit) {
            capture("exit", fullDetail(), nullptr, true);
            due_ = Clock::time_point::max();
        }
    }

    /// Reads the older blocks on another thread, so that the ring keeps moving, and then commits one chunk of them in
    /// each call. Returns true once they are all in the file.
    bool advanceOlder(bool waits) {
        if (builder_.hasExeced() || !needsOlder_) {
            needsOlder_ = false;
            return true;
        }
        if (!older_ && !reading_.valid()) {
            const bool isOfGlibc = std::ranges::count(info().heaps, HeapMode::OtherAllocator, &HeapSetting::mode) == 0;
            reading_ =
                std::async(std::launch::async, readOlderBlocks, process_.pid(), isOfGlibc,
                           builder_.stacks().addPlaceholder("(older than the trace)"), std::ref(readingProgress_));
        }
        if (!older_ && (waits || reading_.wait_for(Duration(0)) == std::future_status::ready)) {
            takeOlder(reading_.get());
        }
        if (older_ && !older_->chunks.empty() && (waits || !isCommitting())) {
            builder_.writer().addOlderBlocks(std::move(older_->chunks.front()));
            older_->chunks.pop_front();
            commit();
        }
        needsOlder_ = !older_ || !older_->chunks.empty();
        return !needsOlder_;
    }

    void takeOlder(Result<OlderBlocks> read) {
        if (!read && read.error().cause != Cause::TargetGone) {
            info().notes.push_back("The blocks from before the trace are not known, and so neither are the holes: " +
                                   read.error().text());
        }
        if (read && isJoined_ && !read->note.empty()) {
            info().notes.push_back(read->note);
        }
        info().lacksOlderBlocks = !read;
        older_ = std::move(read).value_or(OlderBlocks());
        builder_.live().addAllOf(std::exchange(older_->live, {}));
    }

    /// Writes no capture if the program has exited, or has gained privileges that prevent a scan.
    void capture(std::string title, Detail detail, std::size_t* number = nullptr, bool isAtExit = false) {
        while (!advanceOlder(true)) {
        }
        const Bytes live = builder_.live().bytes();
        const bool mayBePeak = plan_.options.heap && (detail == fullDetail() || !builder_.writer().hasCapture());
        nextPeak_ = mayBePeak ? std::max(nextPeak_, live + live / 20 + hook::leastPeakStep) : nextPeak_;
        const auto start = Clock::now();
        Progress progress;
        auto scanned = scanProcess({.pid = process_.pid(), .detail = detail, .withTotals = true}, progress);
        due_ = start + backedOff(plan_.every, Clock::now() - start);
        if (!scanned) {
            if (scanned.error().cause != Cause::TargetGone && scanned.error().cause != Cause::NotFound &&
                std::ranges::count(info().notes, scanned.error().text()) == 0) {
                info().notes.push_back(scanned.error().text());
            }
            return;
        }
        const auto onNumber = [&](std::size_t given) {
            if (number) {
                *number = given;
            }
            // Of captures that are about level, the last is the peak.
            if (mayBePeak && live + levelWithin + live / 100 >= info().peakBytes) {
                info().peakBytes = std::max(info().peakBytes, live);
                info().peakCapture = given;
            }
            info().hasExitCapture = info().hasExitCapture || isAtExit;
        };
        awaitCommit();
        const TitledCapture capture{withRingLabelled(std::move(*scanned), builder_.ring()), std::move(title)};
        checkWritten(context_.file.append(builder_.writer(), capture, onNumber));
    }

    /// Writes on another thread, so that the ring keeps moving while the disk is busy.
    void commit() {
        awaitCommit();
        commit_ = std::async(std::launch::async, [&file = context_.file, batch = builder_.writer().takeBatch()] {
            return file.append(batch);
        });
    }

    bool isCommitting() const { return commit_.valid() && commit_.wait_for(Duration(0)) != std::future_status::ready; }

    void awaitCommit() {
        checkWritten(!commit_.valid() || commit_.get());
        info().lost = process_.lost();
    }

    void checkWritten(bool isWritten) {
        if (isWritten || std::exchange(isLost_, true)) {
            return;
        }
        due_ = Clock::time_point::max();
        process_.letGo();
        if (!process_.hasEnded()) {
            info().notes.push_back(context_.file.loss().value_or(Error()).message +
                                   " The program kept running untraced.");
        }
    }

    // The program is let go before its last capture, which it would otherwise have to wait for.
    void finish() {
        if (!process_.hasEnded()) {
            process_.letGo();
            read();
        }
        info().hasEnded = process_.hasEnded();
        info().exitStatus = process_.exitStatus();
        builder_.settleExec(true);
        if (!info().hasEnded && !isLost_) {
            capture("stopped", fullDetail());
        }
        readingProgress_.cancel();
        if (!builder_.wasAttached() && process_.obstacle().empty()) {
            info().notes.emplace_back(
                "The hook was never loaded into the program, so there are no calls in this recording.");
        }
        builder_.stacks().finishNaming();
        awaitCommit();
        context_.file.close(builder_.writer().takeBatch());
        passOnNotes();
    }

    void passOnNotes() {
        for (; notesPassed_ < info().notes.size(); ++notesPassed_) {
            context_.onNote(info().notes[notesPassed_]);
        }
    }

    const TraceContext& context_;
    const TracePlan& plan_;
    HookedProcess& process_;
    bool isJoined_;
    bool needsOlder_;
    TraceBuilder builder_;
    Clock::time_point due_ = Clock::now() + plan_.every;
    /// Once this many bytes are in use, the next free gets a capture, and any capture has full detail.
    Bytes nextPeak_ = hook::leastPeakStep;
    std::size_t notesPassed_ = 0;
    bool isLost_ = false;
    std::optional<OlderBlocks> older_;
    Progress readingProgress_;
    std::future<Result<OlderBlocks>> reading_;
    std::future<bool> commit_;
};

} // namespace

TraceInfo traceProcess(const TraceContext& context, HookedProcess& process, std::size_t member, CapturePtr before) {
    return ProcessTracer(context, process, member, std::move(before)).run();
}

} // namespace fragscope
