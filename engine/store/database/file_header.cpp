#include "engine/store/database/file_header.h"

#include "engine/base/units.h"
#include "engine/store/database/schema.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

constexpr std::string_view sqliteMagic("SQLite format 3\0", 16);

std::uint32_t bigEndian(std::string_view header, std::size_t offset, std::size_t width) {
    std::uint32_t value = 0;
    for (const char byte : header.substr(offset, width)) {
        value = value << 8 | static_cast<unsigned char>(byte);
    }
    return value;
}

Bytes declaredSize(std::string_view header) {
    const Bytes pageSize = bigEndian(header, 16, 2);
    return (pageSize == 1 ? 64 * kibibyte : pageSize) * bigEndian(header, 28, 4);
}

} // namespace

bool startsAsDatabase(std::string_view header) {
    return !header.empty() && sqliteMagic.starts_with(header.substr(0, sqliteMagic.size()));
}

bool startsAsCaptureFile(std::string_view header) {
    return header.size() >= fileHeaderSize && startsAsDatabase(header) && bigEndian(header, 68, 4) == applicationId;
}

Result<void> checkFileHeader(std::string_view name, std::string_view header, Bytes fileSize) {
    const auto refuse = [name](std::string_view why, std::string advice = {}) {
        return fail(Cause::BadInput, fmt::format("{} {}.", name, why), std::move(advice));
    };
    constexpr const char* copyAgain = "Copy or download it again.";
    if (header.empty()) {
        return refuse("is empty");
    }
    if (!startsAsDatabase(header)) {
        return refuse("is not a fragscope capture file");
    }
    if (header.size() < fileHeaderSize) {
        return refuse("is cut short inside its header", copyAgain);
    }
    if (!startsAsCaptureFile(header)) {
        return refuse("is another program's SQLite database, not a fragscope capture file");
    }
    if (const std::uint32_t version = bigEndian(header, 60, 4); version > formatVersion) {
        return refuse(
            fmt::format("was saved by a newer fragscope, in format version {}; this one reads up to version {}",
                        version, formatVersion),
            "Upgrade fragscope to open it.");
    }
    // With a write-ahead log, the header may briefly declare more pages than the file has.
    if (fileSize < declaredSize(header) && header[journalModeOffsets[0]] == plainJournalMode) {
        return refuse(fmt::format("is cut short: it has {} of its {} bytes",
                                  formatCount(static_cast<std::int64_t>(fileSize)),
                                  formatCount(static_cast<std::int64_t>(declaredSize(header)))),
                      copyAgain);
    }
    return {};
}

} // namespace fragscope
