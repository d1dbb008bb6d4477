#pragma once

#include "engine/base/compiler.h"
#include "engine/model/capture.h"
#include "engine/trace/live_estimate.h"
#include "engine/trace/ring_reader.h"
#include "engine/trace/stack_collector.h"

namespace fragscope {

/// Turns the hook's records into a trace.
class TraceBuilder {
public:
    /// `before` is a capture from before a process was joined, or null.
    TraceBuilder(TraceWriter writer, FrameNamer& namer, CapturePtr before = nullptr)
        : writer_(std::move(writer)), stacks_(writer_, namer), before_(std::move(before)) {}

    /// Returns the record's failure if it needs a capture, or else null. The pointer is valid until the next call.
    Failure* take(const Record& record);
    /// As take(), for a RecordType::Event. It is inlined, since there are millions.
    void takeEvent(const Record& record);

    /// Ends the program in the trace if it has called exec and no hook has attached since.
    void settleExec(bool hasEnded);

    TraceWriter& writer() { return writer_; }
    TraceInfo& info() { return writer_.info(); }
    StackCollector& stacks() { return stacks_; }
    LiveEstimate& live() { return live_; }
    bool wasAttached() const { return wasAttached_; }
    /// Whether the process has replaced its program since the trace began.
    bool hasExeced() const { return hasExeced_; }
    /// The ring's addresses in the target.
    Range ring() const { return ring_; }

private:
    struct Exec {
        hook::Obstacle obstacle;
        std::string path;
        Timestamp time;
    };

    /// Clamps a number from the target, as a call that is about to fail may have any argument.
    static std::uint64_t bounded(hook::Word number) { return std::min(number, highestCeiling); }

    void addEvent(hook::Heading heading, const hook::Fields& fields);
    void takeRareEvent(const Record& record);
    Failure* takeFailure(const Record& record);
    std::string buildIdOf(Address start, const std::string& path) const;
    void takeModule(const Record& record);
    void takeHeap(const Record& record);
    void takeAttach(const Record& record);
    void endProgram();

    TraceWriter writer_;
    StackCollector stacks_;
    CapturePtr before_;
    LiveEstimate live_;
    bool hasExeced_ = false;
    bool wasAttached_ = false;
    Range ring_;
    std::optional<Exec> leaving_;
    std::map<hook::Word, std::size_t> failuresBySite_;
};

// Nearly all events are a malloc or a free, whose records are short. Each length gets its own copy of the encoder.
FRAGSCOPE_ALWAYS_INLINE inline void TraceBuilder::takeEvent(const Record& record) {
    const hook::Heading heading = record.heading;
    const std::span<const hook::Word> words = record.payload;
    if (heading.action == Action::Free && words.size() == 1) {
        addEvent({heading.type, Action::Free, heading.call}, {words[0]});
    } else if (heading.action == Action::Allocate && words.size() == 4) {
        addEvent({heading.type, Action::Allocate, heading.call, heading.flag},
                 {words[0], words[1], words[2], words[3]});
    } else {
        takeRareEvent(record);
    }
}

FRAGSCOPE_ALWAYS_INLINE inline void TraceBuilder::addEvent(hook::Heading heading, const hook::Fields& fields) {
    if (heading.action == Action::Allocate) {
        live_.allocate(fields.address, bounded(fields.size));
    } else if (heading.action == Action::Free) {
        live_.free(fields.address);
    } else if (heading.flag && before_ && before_->regionHolding(fields.address).isUsed()) {
        // The hook has only just noticed a mapping that is older than the trace.
        return;
    }
    writer_.add(Event{.action = heading.action,
                      .call = heading.call,
                      .isInferred = heading.flag && heading.action == Action::Allocate,
                      .stack = fields.stack == 0 ? 0 : stacks_.idOf(fields.stack),
                      .thread = static_cast<std::uint32_t>(fields.thread),
                      .address = bounded(fields.address),
                      .size = bounded(fields.size),
                      .heap = bounded(fields.heap),
                      .time = static_cast<std::int64_t>(bounded(fields.time))});
}

} // namespace fragscope
