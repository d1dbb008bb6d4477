#pragma once

#include "engine/analysis/traces/runtime_frames.h"
#include "engine/symbols/symbols.h"

#include <mutex>

namespace fragscope {

/// The names of frames, for all the processes of a trace. Any thread may use it.
class FrameNamer {
public:
    explicit FrameNamer(std::unique_ptr<Symbols> symbols) : symbols_(std::move(symbols)) {}

    /// As Symbols::framesAt().
    std::vector<Frame> framesAt(const Frame& place, const std::string& buildId) {
        // A runtime library is never a call site, so its source lines are optional.
        const auto lines = isRuntime({.module = place.module}) ? Symbols::Lines::IfCheap : Symbols::Lines::Wanted;
        const std::scoped_lock lock(mutex_);
        return place.module.empty() ? std::vector{place} : symbols_->framesAt(place, buildId, lines);
    }

private:
    std::mutex mutex_;
    std::unique_ptr<Symbols> symbols_;
};

} // namespace fragscope
