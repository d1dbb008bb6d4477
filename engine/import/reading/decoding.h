#pragma once

#include <bit>
#include <string>

namespace fragscope::formats {

bool mayBeText(std::string_view head);

/// UTF-8 unless a byte-order mark says UTF-16, with ordinary spaces for no-break ones and no terminal colours.
/// Bytes that are not UTF-8 stay.
std::string decodeText(std::string bytes);

/// Half a surrogate pair, which Windows allows in a name, becomes U+FFFD.
std::string fromUtf16(std::string_view bytes, std::endian order = std::endian::little);

} // namespace fragscope::formats
