#include "engine/base/units.h"

#include "engine/base/text.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>

namespace fragscope {
namespace {

/// The power of 1024 that `unit` stands for. `unit` must be in lower case.
std::optional<std::size_t> powerOf(std::string_view unit) {
    if (unit.empty() || unit == "b" || unit == "byte" || unit == "bytes") {
        return 0;
    }
    const std::size_t letter = std::string_view("kmgtpe").find(unit.front());
    const std::string_view rest = unit.substr(1);
    const bool known = letter != std::string_view::npos && (rest.empty() || rest == "b" || rest == "i" || rest == "ib");
    return known ? std::optional(letter + 1) : std::nullopt;
}

Result<Address> parseRangeEnd(std::string_view text) {
    text = trimmed(text);
    auto size = parseSize(text);
    const bool isBareNumber = parseNumber<Bytes>(text).has_value();
    if (size && isBareNumber && *size % (4 * kibibyte) != 0) {
        return fail(Cause::BadInput, fmt::format(R"("{}" could be decimal or hexadecimal.)", text),
                    "Start a hexadecimal address with 0x.");
    }
    if (size) {
        return size;
    }
    if (const auto address = parseAddress(text)) {
        return *address;
    }
    return fail(Cause::BadInput, fmt::format(R"("{}" is not an address.)", text), "Write it as 0x40000000 or 1G.");
}

} // namespace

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
    if (const auto plain = parseNumber<Address>(text, 16)) {
        return plain;
    }
    std::string digits(trimmed(text));
    std::erase_if(digits, [](char c) { return c == '`' || c == '\'' || c == '_'; });
    const bool prefixed = digits.starts_with("0x") || digits.starts_with("0X");
    return parseNumber<Address>(std::string_view(digits).substr(prefixed ? 2 : 0), 16);
}

Result<Bytes> parseSize(std::string_view text) {
    const auto refuse = [text](std::string_view why, const char* advice) {
        return fail(Cause::BadInput, fmt::format(R"("{}" {}.)", trimmed(text), why), advice);
    };
    constexpr const char* examples = "Write it as 4096, 0x1000, 512M or 1.5 GiB.";
    const std::string lower = lowerCase(withPlainSpaces(text));
    const std::string_view whole = trimmed(lower);
    if (const auto hexadecimal = whole.starts_with("0x") ? parseAddress(whole) : std::nullopt) {
        return *hexadecimal;
    }
    if (whole.find(',') != std::string_view::npos) {
        return refuse("has a comma, which could be a decimal mark or separate thousands", examples);
    }
    const std::string_view number = whole.substr(0, whole.find_first_not_of("0123456789."));
    const auto power = powerOf(trimmed(whole.substr(number.size())));
    double value = 0;
    const char* const end = std::to_address(number.end());
    const auto [stop, error] = std::from_chars(std::to_address(number.begin()), end, value);
    if (!power || number.empty() || stop != end) {
        return refuse("is not a size", examples);
    }
    const int shift = 10 * static_cast<int>(*power);
    const double bytes = std::ceil(std::ldexp(value, shift));
    if (error != std::errc() || bytes >= std::ldexp(1, 64)) {
        return refuse("is more than any address space holds", "");
    }
    if (const auto exact = parseNumber<Bytes>(number)) {
        return *exact << shift;
    }
    return *power == 0 ? refuse("has a fraction of a byte", examples) : Result<Bytes>(static_cast<Bytes>(bytes));
}

Result<Range> parseRange(std::string_view text) {
    // The window shows ranges with an en dash, and people copy them from there.
    const std::string plain = replaced(withPlainSpaces(text), "–", "-");
    const std::size_t dash = plain.find('-');
    if (dash == std::string::npos) {
        return fail(Cause::BadInput, fmt::format(R"("{}" is not a range of addresses.)", trimmed(text)),
                    "Write it as 0x40000000-0x80000000 or 1G-2G.");
    }
    const auto start = parseRangeEnd(std::string_view(plain).substr(0, dash));
    const auto end = start ? parseRangeEnd(std::string_view(plain).substr(dash + 1)) : start;
    if (!end) {
        return fail(end.error());
    }
    if (*end <= *start) {
        return fail(Cause::BadInput, fmt::format(R"(The range "{}" does not end after it starts.)", trimmed(text)));
    }
    return Range{*start, *end};
}

} // namespace fragscope
