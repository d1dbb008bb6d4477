#pragma once

#include "engine/model/capture.h"

namespace fragscope {

/// The labels that other analyses go by. Saved files hold them too.
namespace labels {
constexpr std::string_view arena = "glibc arena";
constexpr std::string_view deadStack = "stack with no live thread";
/// For a source that does not say which threads there are.
constexpr std::string_view someStack = "thread stack";
/// Followed by a count and a shape: "509 x 8 MiB + guard".
constexpr std::string_view runPrefix = "one of ";
constexpr std::string_view traceBuffer = "fragscope's trace buffer";
} // namespace labels

/// The capture with labels on the memory that the system leaves nameless, where its shape and place tell what it is.
/// Each guess carries its evidence. What has a label keeps it, so a second pass changes nothing.
CapturePtr withNames(CapturePtr capture);

/// How many of the threads have no stack that is known to be theirs. Nothing if the source does not count threads.
std::optional<std::uint64_t> threadsWithoutStack(const Capture& capture);

} // namespace fragscope
