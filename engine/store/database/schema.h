#pragma once

#include "engine/store/database/sqlite.h"

namespace fragscope {

/// "FRAG"
constexpr std::uint32_t applicationId = 0x46524147;

/// Raise it with any change to the tables, keep reading the older ones, and add a file to tests/store/formats.
constexpr std::uint32_t formatVersion = 9;

/// All regions and modules are written again after this many captures of a process, which bounds the cost of a seek.
constexpr std::size_t capturesPerKeyframe = 1000;

/// The number of the one recording in a file that a recorder writes.
constexpr std::size_t soleRecording = 1;

/// Bits of regions.flags.
namespace region_flags {
constexpr std::int64_t shared = 1;
constexpr std::int64_t ownerIsFile = 2;
constexpr std::int64_t growsDown = 4;
constexpr std::int64_t wantsHugePages = 8;
constexpr std::int64_t fileIsInMemory = 16;
} // namespace region_flags

/// Bits of modules.flags.
namespace module_flags {
constexpr std::int64_t isSystem = 1;
constexpr std::int64_t knowsPreferredBase = 2;
constexpr std::int64_t knowsAslr = 4;
constexpr std::int64_t aslr = 8;
} // namespace module_flags

/// Bits of pages.flags.
namespace page_flags {
constexpr std::int64_t resident = 1;
constexpr std::int64_t swapped = 2;
constexpr std::int64_t shareable = 4;
constexpr std::int64_t huge = 8;
constexpr std::int64_t locked = 16;
} // namespace page_flags

void createSchema(const sql::Database& database);
std::uint64_t versionOf(const sql::Database& database);

/// The SQL expression to select for a column that `version` added: the column, or NULL in an older file.
std::string columnSince(const sql::Database& database, std::uint64_t version, std::string_view column);

/// The SQL expression to select for the column "recording". Before version 4, a file with samples was one recording.
std::string recordingColumn(const sql::Database& database);

} // namespace fragscope
