#include "engine/import/reading/decoding.h"

#include "engine/base/text.h"

#include <utf8.h>

#include <algorithm>

namespace fragscope::formats {
namespace {

constexpr std::string_view utf8Mark = "\xef\xbb\xbf";
constexpr std::string_view littleEndianMark = "\xff\xfe";
constexpr std::string_view bigEndianMark = "\xfe\xff";

bool isUtf16(std::string_view bytes) {
    return bytes.starts_with(littleEndianMark) || bytes.starts_with(bigEndianMark);
}

bool isSurrogate(char16_t unit) {
    return (unit & 0xf800) == 0xd800;
}

bool isPair(std::u16string_view units) {
    return units.size() >= 2 && (units[0] & 0xfc00) == 0xd800 && (units[1] & 0xfc00) == 0xdc00;
}

/// gdb, logcat and grep colour their output, and a log of a terminal keeps the codes.
std::string withoutColours(std::string_view text) {
    std::string plain;
    for (std::size_t at = text.find("\x1b["); at != std::string_view::npos; at = text.find("\x1b[")) {
        plain += text.substr(0, at);
        const std::size_t last = std::min(text.find_first_not_of("0123456789;?", at + 2), text.size() - 1);
        text.remove_prefix(last + 1);
    }
    return plain.append(text);
}

} // namespace

bool mayBeText(std::string_view head) {
    return isUtf16(head) || head.find('\0') == std::string_view::npos;
}

std::string decodeText(std::string bytes) {
    if (isUtf16(bytes)) {
        bytes = fromUtf16(bytes, bytes.starts_with(bigEndianMark) ? std::endian::big : std::endian::little);
    }
    // Most listings are plain ASCII, and need none of these copies.
    if (std::ranges::all_of(bytes, [](unsigned char c) { return c < 128 && c != '\x1b'; })) {
        return bytes;
    }
    // Concatenated files have a byte-order mark at the start of each part.
    bytes = replaced(bytes, utf8Mark, "");
    bytes = withoutColours(bytes);
    return withPlainSpaces(bytes);
}

std::string fromUtf16(std::string_view bytes, std::endian order) {
    const std::size_t high = order == std::endian::big ? 0 : 1;
    std::u16string units(bytes.size() / 2, 0);
    for (std::size_t i = 0; i < units.size(); ++i) {
        units[i] = static_cast<char16_t>(static_cast<unsigned char>(bytes[2 * i + high]) << 8 |
                                         static_cast<unsigned char>(bytes[2 * i + 1 - high]));
    }
    for (std::size_t i = 0; i < units.size(); ++i) {
        if (isPair(std::u16string_view(units).substr(i))) {
            ++i;
        } else if (isSurrogate(units[i])) {
            units[i] = u'\ufffd';
        }
    }
    return utf8::utf16to8(units);
}

} // namespace fragscope::formats
