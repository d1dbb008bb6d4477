#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace fragscope {

/// The little-endian number of `width` bytes at `offset`, if the bytes reach that far.
inline std::optional<std::uint64_t> littleEndianAt(std::string_view bytes, std::size_t offset, std::size_t width) {
    if (offset > bytes.size() || width > bytes.size() - offset) {
        return std::nullopt;
    }
    std::uint64_t value = 0;
    for (std::size_t i = width; i-- > 0;) {
        value = value << 8 | static_cast<unsigned char>(bytes[offset + i]);
    }
    return value;
}

} // namespace fragscope
