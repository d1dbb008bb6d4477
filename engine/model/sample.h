#pragma once

#include "engine/model/capture.h"

namespace fragscope {

/// The figures that are followed over time. The process list gives the first two, and a capture all of them.
enum class Gauge : std::uint8_t { Virtual, Resident, Committed, Free, LargestUsable, Mappings };

template <>
inline constexpr std::array<const char*, 6> enumNames<Gauge>{"virtual_bytes", "resident_bytes",       "committed_bytes",
                                                             "free_bytes",    "largest_usable_bytes", "mapping_count"};

/// Load is the share of physical memory in use. VirtualTotal and VirtualAvailable come only from vmUsage logs, and
/// describe the logger's own address space.
enum class MachineGauge : std::uint8_t { Total, Available, Load, VirtualTotal, VirtualAvailable };

template <>
inline constexpr std::array<const char*, 5> enumNames<MachineGauge>{"total_bytes", "available_bytes", "load_percent",
                                                                    "virtual_total_bytes", "virtual_available_bytes"};

/// A value, known or not, for each of an enumeration's gauges.
template <typename Enum>
struct Readings {
    std::array<std::optional<std::uint64_t>, enumCount<Enum>> values;

    std::optional<std::uint64_t>& operator[](Enum gauge) { return values[indexOf(gauge)]; }
    std::optional<std::uint64_t> operator[](Enum gauge) const { return values[indexOf(gauge)]; }

    friend bool operator==(const Readings&, const Readings&) = default;
};

/// Identifies a process on one machine. A reused pid has a different start time.
struct ProcessKey {
    std::optional<Pid> pid;
    std::uint64_t startTime = 0;
    std::string name;

    friend auto operator<=>(const ProcessKey&, const ProcessKey&) = default;
};

inline ProcessKey keyOf(const Process& process) {
    return {process.pid, process.startTime.value_or(0), process.name};
}

struct ProcessSample {
    ProcessKey key;
    Readings<Gauge> readings;

    friend bool operator==(const ProcessSample&, const ProcessSample&) = default;
};

/// The figures of one machine at one moment, without any regions.
struct Sample {
    Timestamp time = 0;
    std::string host;
    Readings<MachineGauge> machine;
    /// The watched processes that are running, sorted by key.
    std::vector<ProcessSample> processes;

    void sortProcesses() { std::ranges::sort(processes, {}, &ProcessSample::key); }
    const ProcessSample* find(const ProcessKey& key) const {
        const auto found = std::ranges::lower_bound(processes, key, {}, &ProcessSample::key);
        return found != processes.end() && found->key == key ? &*found : nullptr;
    }

    friend bool operator==(const Sample&, const Sample&) = default;
};

} // namespace fragscope
