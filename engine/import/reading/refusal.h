#pragma once

#include <stdexcept>
#include <string>

namespace fragscope::formats {

/// Thrown by a reader that cannot go on, and turned into an Error before it leaves this layer.
class Refusal : public std::runtime_error {
public:
    /// `why` completes "FILE cannot be read as FORMAT:".
    explicit Refusal(const std::string& why, const char* advice = "") : std::runtime_error(why), advice_(advice) {}

    const char* advice() const { return advice_; }

private:
    const char* advice_;
};

} // namespace fragscope::formats
