#pragma once

#include "engine/model/capture.h"
#include "engine/model/trace.h"

#include <unordered_map>

namespace fragscope {

/// Picks the call site of a stack: its innermost frame in the application that is no allocation wrapper. The fallbacks
/// are the innermost frame in a system library other than the language's runtime, and then the innermost frame of all.
class Blame {
public:
    Blame(TracePtr trace, const Capture& capture);

    /// Null for an event with no stack. The frame lives as long as the trace.
    const Frame* frameOf(StackId stack) const;
    /// The call site as describe() formats it, or "an unknown caller".
    std::string nameOf(StackId stack) const;

private:
    enum class Standing : std::uint8_t { Application, Library, Runtime };
    struct Best {
        Standing standing = Standing::Runtime;
        const Frame* frame = nullptr;
    };

    TracePtr trace_;
    std::vector<Best> bySite_;
};

/// The memory held by all the stacks that share one call site.
struct CallSite {
    /// Null for memory that has no call stack.
    const Frame* frame = nullptr;
    /// The stack that holds the most bytes at this call site.
    StackId stack = 0;
    Bytes size = 0;
    std::vector<Range> ranges;
};

class CallSiteTally {
public:
    void add(StackId stack, Range range) { byStack_[stack].push_back(range); }
    /// Sorted by size, largest first. The entry for memory with no call stack comes last.
    std::vector<CallSite> ranked(const Blame& blame) const;

private:
    std::unordered_map<StackId, std::vector<Range>> byStack_;
};

} // namespace fragscope
