#pragma once

#include <atomic>
#include <optional>

namespace fragscope {

/// The progress of a long job, shared with the code that waits for it. Any thread may use it.
class Progress {
public:
    void cancel() { cancelled_ = true; }
    bool cancelled() const { return cancelled_; }

    template <typename Count>
    void report(Count done, Count total) {
        fraction_ = total == 0 ? unreported : static_cast<double>(done) / static_cast<double>(total);
    }

    /// From 0 to 1; nothing while the job cannot tell.
    std::optional<double> fraction() const {
        const double value = fraction_;
        return value < 0 ? std::nullopt : std::optional(value);
    }

private:
    static constexpr double unreported = -1;
    std::atomic<bool> cancelled_ = false;
    std::atomic<double> fraction_ = unreported;
};

} // namespace fragscope
