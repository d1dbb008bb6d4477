#pragma once

#include "engine/base/compiler.h"
#include "engine/store/database/damage.h"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>

/// Numbers in blobs: seven bits a byte, lowest first, with the top bit set in all bytes but the last.
namespace fragscope::varint {

constexpr std::size_t longestVarint = 10;

inline char* putSlowly(char* out, std::uint64_t value) {
    for (; value >= 128; value >>= 7) {
        *out++ = static_cast<char>(value | 128);
    }
    *out++ = static_cast<char>(value);
    return out;
}

/// Writes a varint, and may overwrite up to longestVarint bytes even for a short one. It avoids a loop, whose branch
/// would be mispredicted for most events.
FRAGSCOPE_ALWAYS_INLINE inline char* put(char* out, std::uint64_t value) {
    if (value >> 28 != 0 || std::endian::native != std::endian::little) [[unlikely]] {
        return putSlowly(out, value);
    }
    const auto small = static_cast<std::uint32_t>(value);
    const std::uint32_t halves = (small & 0x3fff) | (small & 0xfffc000) << 2;
    const unsigned extraBytes = (std::bit_width(small | 1) - 1) * 37 >> 8;
    const std::uint32_t bytes = (halves & 0x7f007f) | (halves & 0x3f803f80) << 1 | 0x808080U >> (24 - 8 * extraBytes);
    std::memcpy(out, &bytes, sizeof(bytes));
    return out + 1 + extraBytes;
}

inline void append(std::string& bytes, std::uint64_t value) {
    std::array<char, longestVarint> buffer{};
    bytes.append(buffer.data(), put(buffer.data(), value));
}

inline std::uint64_t take(std::string_view& bytes) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
        const auto byte = static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        value |= std::uint64_t{byte & 127U} << shift;
        if (byte < 128) {
            return value;
        }
    }
    throw Damage("a number in its trace or heap has no end");
}

} // namespace fragscope::varint
