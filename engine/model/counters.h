#pragma once

#include "engine/base/enum_names.h"
#include "engine/base/range.h"

#include <algorithm>

namespace fragscope {

/// Private and Shared add up to Resident. Charged is what counts against the system's commit limit. HugeBlank is an
/// estimate, from samples, of the part of Huge that holds only zeros. Proportional divides each shared page among its
/// users. Anonymous is the part of Resident with no file behind it, and LazilyFreed the part of that which the program
/// has given up with MADV_FREE.
enum class Counter : std::uint8_t {
    Resident,
    Private,
    Shared,
    Dirty,
    Swapped,
    Locked,
    Huge,
    Charged,
    HugeBlank,
    Proportional,
    Anonymous,
    LazilyFreed
};

template <>
inline constexpr std::array<const char*, 12> enumNames<Counter>{
    "resident_bytes",   "private_bytes",      "shared_bytes",    "dirty_bytes",
    "swapped_bytes",    "locked_bytes",       "huge_bytes",      "charged_bytes",
    "huge_blank_bytes", "proportional_bytes", "anonymous_bytes", "lazily_freed_bytes"};

/// The counters of one region. Each is unknown until it is set.
class Counters {
public:
    Counters() { values_.fill(unknown); }

    std::optional<Bytes> operator[](Counter counter) const {
        const Bytes value = values_[indexOf(counter)];
        return value == unknown ? std::nullopt : std::optional(value);
    }
    Bytes orZero(Counter counter) const { return (*this)[counter].value_or(0); }
    void set(Counter counter, Bytes value) { values_[indexOf(counter)] = value; }
    void add(Counter counter, Bytes value) { set(counter, orZero(counter) + value); }
    void clampTo(Bytes size);
    bool anyKnown() const {
        return std::ranges::any_of(values_, [](Bytes value) { return value != unknown; });
    }

    friend bool operator==(const Counters&, const Counters&) = default;

private:
    // A marker in place of std::optional halves the memory of a large capture.
    static constexpr Bytes unknown = ~Bytes{0};
    std::array<Bytes, enumCount<Counter>> values_{};
};

/// Adds to a total that becomes unknown as soon as one of its parts is.
inline void accumulate(std::optional<Bytes>& total, std::optional<Bytes> part) {
    total = total && part ? std::optional(*total + *part) : std::nullopt;
}

/// Unknown if either side is.
inline std::optional<std::int64_t> changeBetween(std::optional<Bytes> before, std::optional<Bytes> after) {
    return before && after ? std::optional(static_cast<std::int64_t>(*after - *before)) : std::nullopt;
}

} // namespace fragscope
