#pragma once

#include "engine/base/range.h"
#include "engine/base/result.h"

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace fragscope {

/// Binary units to three digits: "7.91 GiB". A size with no decimals and under 100, "64 MiB", is exact.
std::string formatSize(Bytes size);
/// With its sign: "+4 KiB", "-1.50 MiB", "0".
std::string formatSizeChange(std::int64_t change);
/// "65,530"
std::string formatCount(std::int64_t count);
/// "1 module", "2 modules"
std::string formatCount(std::size_t count, std::string_view noun);
/// Formats 0.784 as "78%". Only exactly 0 and 1 give "0%" and "100%".
std::string formatShare(double share);
/// "0x7f00", padded with zeros to `digits`.
std::string formatAddress(Address address, int digits = 0);
/// The hexadecimal digits that the highest address of this space needs.
int addressDigits(Range space);

/// Parses all of `text` as a number, with no sign, prefix or space.
template <typename Number>
std::optional<Number> parseNumber(std::string_view text, int base = 10) {
    Number value{};
    const char* const end = std::to_address(text.end());
    const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base);
    return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

/// Hexadecimal as debuggers and logs write it: with or without "0x", and with ` ' or _ between the digits.
std::optional<Address> parseAddress(std::string_view text);

/// "4096", "0x1000", "512M", "512 MiB" or "1.5GB", in any letter case and always in powers of 1024.
Result<Bytes> parseSize(std::string_view text);

/// "LO-HI", with each end in hexadecimal ("0x40000000") or as a size ("2G").
Result<Range> parseRange(std::string_view text);

} // namespace fragscope
