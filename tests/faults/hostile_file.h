#pragma once

#include <string>

namespace fragscope::test {

/// Edits the values in a capture file, which stays a valid database. Any bytes are a valid list of edits.
std::string tampered(const std::string& file, std::string_view edits);

/// Opens the bytes as the window does, and puts what comes out through every answer, report and drawing.
/// Returns the message if they are refused, and throws if a capture does not add up.
std::string useEverythingIn(std::string_view bytes);

} // namespace fragscope::test
