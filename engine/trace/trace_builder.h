#pragma once

#include "engine/model/capture.h"
#include "engine/trace/ring_reader.h"
#include "engine/trace/stack_collector.h"

namespace fragscope {

/// Turns the hook's records into a trace.
class TraceBuilder {
public:
    /// Returns the record's failure if it needs a capture, or else null. The pointer is valid until the next call.
    Failure* take(const Record& record);

    /// Ends the program in the trace if it has called exec and no hook has attached since.
    void settleExec(bool hasEnded);

    TraceWriter& writer() { return writer_; }
    TraceInfo& info() { return writer_.info; }
    StackCollector& stacks() { return stacks_; }
    bool wasAttached() const { return wasAttached_; }
    /// The ring's addresses in the target.
    Range ring() const { return ring_; }

private:
    struct Exec {
        hook::Obstacle obstacle;
        std::string path;
        Timestamp time;
    };

    void takeEvent(const Record& record);
    Failure* takeFailure(const Record& record);
    void takeModule(const Record& record);
    void takeHeap(const Record& record);
    void takeAttach(const Record& record);
    void endProgram();

    TraceWriter writer_;
    StackCollector stacks_{writer_};
    bool wasAttached_ = false;
    Range ring_;
    std::optional<Exec> leaving_;
    std::map<hook::Word, std::size_t> failuresBySite_;
};

} // namespace fragscope
