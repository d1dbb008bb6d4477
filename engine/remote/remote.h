#pragma once

#include "engine/scan/probe.h"

#include <iosfwd>

namespace fragscope {

// The remote side first sends a greeting line. After that, each message in either direction is a line with a word and a
// byte count, followed by that many bytes. The word is "ask" for a question, and "ok" or "error" for its answer. A
// capture travels as a capture file.

constexpr std::string_view remoteGreeting = "fragscope-serve 1";

/// Runs `via`, such as "ssh host", with "fragscope-cli serve" after it; or with only "serve", if its last word is
/// already a fragscope-cli. Words are split at spaces and may be in quotes, but no shell is involved on this side.
Result<ProbePtr> connectVia(std::string_view via, Progress& progress);
/// The same for a command that is already split into words. `name` stands for it in messages.
Result<ProbePtr> connectThrough(std::vector<std::string> command, std::string_view name, Progress& progress);

/// Answers questions about this machine until the input ends.
Result<void> serve(std::istream& in, std::ostream& out);

} // namespace fragscope
