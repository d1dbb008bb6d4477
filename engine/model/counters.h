#pragma once

#include "engine/base/enum_names.h"
#include "engine/base/range.h"

namespace fragscope {

/// Private and Shared add up to Resident. Charged is what counts against the system's commit limit. HugeBlank is an
/// estimate, from samples, of the part of Huge that holds only zeros.
enum class Counter : std::uint8_t { Resident, Private, Shared, Dirty, Swapped, Locked, Huge, Charged, HugeBlank };

template <>
inline constexpr std::array<const char*, 9> enumNames<Counter>{"resident_bytes", "private_bytes", "shared_bytes",
                                                               "dirty_bytes",    "swapped_bytes", "locked_bytes",
                                                               "huge_bytes",     "charged_bytes", "huge_blank_bytes"};

/// The counters of one region. Each is unknown until it is set.
class Counters {
public:
    Counters() { values_.fill(unknown); }

    std::optional<Bytes> operator[](Counter counter) const {
        const Bytes value = values_[indexOf(counter)];
        return value == unknown ? std::nullopt : std::optional(value);
    }
    void set(Counter counter, Bytes value) { values_[indexOf(counter)] = value; }
    void add(Counter counter, Bytes value) { set(counter, (*this)[counter].value_or(0) + value); }
    void clampTo(Bytes size);
    bool anyKnown() const { return *this != Counters(); }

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

} // namespace fragscope
