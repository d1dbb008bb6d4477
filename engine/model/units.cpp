#include "engine/model/units.h"

#include "engine/model/text.h"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace fragscope {

std::string formatSize(Bytes size) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    std::size_t unit = 0;
    auto value = static_cast<double>(size);
    for (; value >= 1023.5; ++unit) {
        value /= 1024;
    }
    const bool exact = size % (Bytes{1} << (10 * unit)) == 0;
    int decimals = 0;
    if (!exact && value < 99.95) {
        decimals = value < 9.995 ? 2 : 1;
    }
    return fmt::format("{:.{}f} {}", value, decimals, units[unit]);
}

std::string formatSizeChange(std::int64_t change) {
    const auto magnitude = change < 0 ? 0 - static_cast<Bytes>(change) : static_cast<Bytes>(change);
    return change == 0 ? "0" : fmt::format("{}{}", change < 0 ? '-' : '+', formatSize(magnitude));
}

std::string formatCount(std::int64_t count) {
    std::string text = std::to_string(count);
    const std::size_t sign = count < 0 ? 1 : 0;
    for (std::size_t end = text.size(); end > 3 + sign; end -= 3) {
        text.insert(end - 3, 1, ',');
    }
    return text;
}

std::string formatCount(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", formatCount(static_cast<std::int64_t>(count)), noun, count == 1 ? "" : "s");
}

std::string formatShare(double share) {
    if (share > 0 && share < 0.01) {
        return "<1%";
    }
    return share > 0.99 && share < 1 ? ">99%" : fmt::format("{:.0f}%", share * 100);
}

std::string formatAddress(Address address, int digits) {
    return fmt::format("0x{:0{}x}", address, std::max(digits, 1));
}

int addressDigits(Range space) {
    return static_cast<int>(std::bit_width(space.end - 1) + 3) / 4;
}

std::optional<Address> parseAddress(std::string_view text) {
    std::string digits(trimmed(text));
    std::erase_if(digits, [](char c) { return c == '`' || c == '\'' || c == '_'; });
    const bool prefixed = digits.starts_with("0x") || digits.starts_with("0X");
    return parseNumber<Address>(std::string_view(digits).substr(prefixed ? 2 : 0), 16);
}

} // namespace fragscope
