#pragma once

#include "engine/trace/ring_reader.h"
#include "engine/trace/stack_collector.h"

namespace fragscope {

/// Turns the hook's records into a trace.
class TraceBuilder {
public:
    /// The failure that now wants a capture, if it is that. It is valid until the next call.
    Failure* take(const Record& record);

    TraceWriter& writer() { return writer_; }
    TraceInfo& info() { return writer_.info; }
    StackCollector& stacks() { return stacks_; }
    bool wasAttached() const { return wasAttached_; }
    /// Where the target has the ring.
    Range ring() const { return ring_; }

private:
    void takeEvent(const Record& record);
    Failure* takeFailure(const Record& record);
    void takeModule(const Record& record);
    void takeHeap(const Record& record);
    void takeAttach(const Record& record);
    void takeLeave(const Record& record);
    void endProgram();

    TraceWriter writer_;
    StackCollector stacks_{writer_};
    bool wasAttached_ = false;
    Range ring_;
};

} // namespace fragscope
