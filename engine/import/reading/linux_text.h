#pragma once

#include "engine/import/reading/linux_listing.h"

// The pieces of /proc that turn up in several tools' output.
namespace fragscope::formats {

/// "rw-" and the `length` - 3 letters after it, as in "rw-p" or "rw-s-". The mapping has nothing else set.
std::optional<Mapping> parseAccess(std::string_view word, std::size_t length);

/// "START-END" in hexadecimal, as it stands: some kernels list an empty row below the stack.
std::optional<Range> parseDashedRange(std::string_view word);
/// "fd:01"
std::optional<std::uint64_t> parseDevice(std::string_view word);

/// Without a note that someone has typed after it, such as "<1>" or "<-- here".
std::string_view withoutCallOut(std::string_view name);

/// Logs a line that is no readable row, as lost if it has a row's "START-" or its permissions.
void passOrLoseDashedRow(const Line& line, std::size_t accessLength, RowLog& log);

struct MapsRow {
    Mapping mapping;
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    std::string_view name;
};

/// A line of /proc/PID/maps. Unlike the kernel's own, it may be quoted, indented or respaced.
std::optional<MapsRow> parseMapsRow(const Line& line);
void addMapsRow(const MapsRow& row, const Line& line, LinuxListing& listing);
/// Adds the line if it is a row of maps, and otherwise logs it.
void readMapsLine(const Line& line, LinuxListing& listing);

/// Takes what it can from a line of /proc/PID/limits or /proc/PID/status.
void readProcessFact(const Line& line, CaptureInfo& info);

/// "8388608", "8192k", "unlimited" or "infinity".
std::optional<Bytes> parseLimit(std::string_view word);

} // namespace fragscope::formats
