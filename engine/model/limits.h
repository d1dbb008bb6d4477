#pragma once

#include "engine/base/enum_names.h"
#include "engine/base/range.h"

#include <limits>
#include <optional>

namespace fragscope {

/// The value of a limit that is known to be absent. This differs from a limit that is unknown.
constexpr std::uint64_t unlimited = std::numeric_limits<std::int64_t>::max();

/// No system has a higher ceiling. Below this value, sums of sizes fit in SQL's signed integers.
constexpr Address highestCeiling = Address{1} << 60;

/// When Linux backs anonymous memory with transparent huge pages.
enum class HugePageMode : std::uint8_t { Always, WhenAsked, Never };

template <>
inline constexpr std::array<const char*, 3> enumNames<HugePageMode>{"always", "madvise", "never"};

/// The limits that applied to the target. They belong to the capture, not to the machine that views it.
struct Limits {
    /// The system places nothing below this address.
    Address floor = 0;
    /// The exclusive end of the user address space, which starts at 0.
    Address ceiling = 0;
    Bytes pageSize = 4 * kibibyte;
    /// Allocations start at multiples of this.
    Bytes granularity = 4 * kibibyte;
    /// Kept free below a region that grows down.
    Bytes stackGuardGap = 0;
    /// Where the system looks for room when it is given no address. A request must fit within one of them.
    /// Sorted by start; they may overlap. Empty means anywhere.
    std::vector<Range> searchWindows;

    std::optional<Bytes> addressSpace;
    std::optional<Bytes> data;
    std::optional<Bytes> stack;
    std::optional<std::uint64_t> mappingCount;
    /// The most that the whole machine may commit.
    std::optional<Bytes> commit;
    /// The most writable memory that one request may ask for. By default Linux allows RAM plus swap.
    std::optional<Bytes> commitPerRequest;
    std::optional<HugePageMode> hugePages;

    Range space() const { return {0, ceiling}; }

    friend bool operator==(const Limits&, const Limits&) = default;
};

/// The system's own usage counts, which it checks against the limits.
struct Usage {
    /// Can be less than the count of used regions, since one mapping may hold several things.
    std::optional<std::uint64_t> mappingCount;
    std::optional<Bytes> data;
    /// Committed on the whole machine.
    std::optional<Bytes> commit;
    std::optional<std::uint64_t> threadCount;
    /// The size of the working set, for a recording whose regions have no counters.
    std::optional<Bytes> resident;

    friend bool operator==(const Usage&, const Usage&) = default;
};

} // namespace fragscope
