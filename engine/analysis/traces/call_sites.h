#pragma once

#include "engine/model/capture.h"
#include "engine/model/trace.h"

#include <unordered_map>

namespace fragscope {

/// Picks the frame of a stack that answers for it: the first in the application; failing that, the first in a system
/// library that is not the language's runtime; failing that, the first.
class Blame {
public:
    Blame(TracePtr trace, const Capture& capture);

    /// Null for an event with no stack. It lives as long as the trace.
    const Frame* frameOf(StackId stack) const;
    /// As describe(), or "an unknown caller".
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

/// What all the stacks that blame one line hold.
struct CallSite {
    /// Null for what has no stack.
    const Frame* frame = nullptr;
    /// The one among them that holds most.
    StackId stack = 0;
    Bytes size = 0;
    std::vector<Range> ranges;
};

class CallSiteTally {
public:
    void add(StackId stack, Range range) { byStack_[stack].push_back(range); }
    /// The largest first, with what has no stack last.
    std::vector<CallSite> ranked(const Blame& blame) const;

private:
    std::unordered_map<StackId, std::vector<Range>> byStack_;
};

} // namespace fragscope
