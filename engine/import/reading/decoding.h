#pragma once

#include <bit>
#include <string>

namespace fragscope::formats {

bool mayBeText(std::string_view head);

/// Decodes UTF-8, or UTF-16 if there is a byte-order mark for it. No-break spaces become ordinary ones, and terminal
/// colour codes are removed. Bytes that are not valid UTF-8 are kept.
std::string decodeText(std::string bytes);

/// An unpaired surrogate, which Windows allows in a name, becomes U+FFFD.
std::string fromUtf16(std::string_view bytes, std::endian order = std::endian::little);

} // namespace fragscope::formats
