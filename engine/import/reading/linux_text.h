#pragma once

#include "engine/import/reading/linux_listing.h"

// Parsers for the parts of /proc that appear in several tools' output.
namespace fragscope::formats {

/// Parses permissions of `length` letters, such as "rw-", "rw-p" or "rw-s-". The mapping has nothing else set.
std::optional<Mapping> parseAccess(std::string_view word, std::size_t length);

/// Parses "START-END" in hexadecimal. The range may be empty, since some kernels list an empty row below the stack.
std::optional<Range> parseDashedRange(std::string_view word);
/// Parses a device number, such as "fd:01".
std::optional<std::uint64_t> parseDevice(std::string_view word);

/// The name without a note that someone has typed after it, such as "<1>" or "<-- here".
std::string_view withoutCallOut(std::string_view name);

/// Logs a line that is not a readable row. It counts as a lost row if it has a row's "START-" or permissions.
void passOrLoseDashedRow(const Line& line, std::size_t accessLength, RowLog& log);

struct MapsRow {
    Mapping mapping;
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    std::string_view name;
};

/// Parses a line of /proc/PID/maps. Unlike the kernel's own output, it may be quoted, indented or respaced.
std::optional<MapsRow> parseMapsRow(const Line& line);
void addMapsRow(const MapsRow& row, const Line& line, LinuxListing& listing);
/// Adds the line if it is a row of maps, and otherwise logs it.
void readMapsLine(const Line& line, LinuxListing& listing);

/// Copies any limit or process fact that it knows from a line of /proc/PID/limits or /proc/PID/status into `info`.
void readProcessFact(const Line& line, CaptureInfo& info);

/// Parses a limit, such as "8388608", "8192k", "unlimited" or "infinity".
std::optional<Bytes> parseLimit(std::string_view word);

} // namespace fragscope::formats
