#pragma once

#include <tl/expected.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace fragscope {

/// The kinds of error that a caller may want to handle differently. The message has the details.
enum class Cause : std::uint8_t { NotFound, Denied, TargetGone, BadInput, System, Cancelled };

struct Error {
    Cause cause = Cause::System;
    /// What went wrong, as a sentence. It may quote untrusted names: show it through printable().
    std::string message;
    /// What the user can do about it, if anything.
    std::string advice;

    std::string text() const { return advice.empty() ? message : message + ' ' + advice; }
};

template <typename T>
using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> fail(Error error) {
    return tl::unexpected<Error>(std::move(error));
}

inline tl::unexpected<Error> fail(Cause cause, std::string message, std::string advice = {}) {
    return fail(Error{cause, std::move(message), std::move(advice)});
}

inline tl::unexpected<Error> failCancelled() {
    return fail(Cause::Cancelled, "Cancelled.");
}

} // namespace fragscope
