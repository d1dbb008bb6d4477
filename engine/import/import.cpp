#include "engine/import/import.h"

#include "engine/base/units.h"
#include "engine/import/dumps/record.h"
#include "engine/import/reading/address_space.h"
#include "engine/import/reading/decoding.h"
#include "engine/import/reading/readers.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

using namespace formats;

struct Reader {
    /// Completes "FILE cannot be read as".
    std::string_view title;
    void (*read)(Import&);
    /// For a text format: tests whether a line can belong only to this format.
    bool (*isSign)(const Line&) = nullptr;
};

/// In the order of FileFormat.
constexpr std::array<Reader, enumCount<FileFormat>> readers{{
    {"a minidump", readMinidump},
    {"an ELF core", readElfCore},
    {"a VMMap .mmp file", readVmmapXml, isVmmapXmlSign},
    {"a VMMap CSV export", readVmmapCsv, isVmmapCsvSign},
    {"the output of !address", readWindbgAddress, isWindbgAddressSign},
    {"a JVM crash log", readHsErr, isHsErrSign},
    {"an Android tombstone", readTombstone, isTombstoneSign},
    {"gdb's mappings", readGdbMappings, isGdbMappingsSign},
    {"maps or smaps", readMaps, isMapsSign},
    {"the output of pmap", readPmap, isPmapSign},
}};

/// A kind of file that people mistake for a supported format.
struct NearMiss {
    std::string_view mark;
    std::string_view explanation;
};

constexpr std::string_view compressed = "It is compressed: unpack it first.";
constexpr std::string_view program =
    "It is a program or library, not a core. For one that is running, give its pid or name:NAME.";
constexpr std::array<NearMiss, 8> nearMissesByStart{{
    {"\x1f\x8b", compressed},
    {"PK\x03\x04", compressed},
    {"\x28\xb5\x2f\xfd", compressed},
    {"\xfd\x37zXZ", compressed},
    {"\x04\x22\x4d\x18", compressed},
    {"PAGEDU", "It is a dump of the Windows kernel, not of a process."},
    {"\177ELF", program},
    {"MZ\x90", program},
}};
constexpr std::array<NearMiss, 5> nearMissesByText{{
    {"Java Runtime Environment", R"(It looks like a JVM crash log that ends before "Dynamic libraries:".)"},
    {"*** *** ***", R"(It looks like a tombstone without its "memory map", which only the whole file has.)"},
    {"Usage Summary", "It looks like the output of !address -summary: run !address with no arguments."},
    {"Shareable WS", "It looks like VMMap's summary or text export: save as .csv or .mmp."},
    {"[rollup]", "It looks like smaps_rollup, which has only sums: use smaps."},
}};

tl::unexpected<Error> failUnrecognised(std::string_view name, std::string_view head, std::string_view text) {
    std::string advice = mayBeText(head) ? "" : "It has NUL bytes, so it is not read as text. ";
    for (const NearMiss& miss : nearMissesByStart) {
        advice = head.starts_with(miss.mark) ? std::string(miss.explanation) + ' ' : advice;
    }
    for (const NearMiss& miss : nearMissesByText) {
        advice = contains(text, miss.mark) ? std::string(miss.explanation) + ' ' : advice;
    }
    return fail(
        Cause::BadInput, fmt::format("{} is not a fragscope capture file, nor a known dump or listing.", name),
        advice +
            "These can be opened: Windows, Breakpad and Crashpad minidumps; ELF cores; /proc/PID/maps "
            "and smaps; the output of pmap, of gdb's \"info proc mappings\" and of WinDbg's !address; JVM "
            "hs_err logs; Android tombstones; VMMap's .csv and .mmp files; and vmUsage logs. Text must be UTF-8, or "
            "UTF-16 with a byte-order mark.");
}

std::optional<FileFormat> dumpFormatOf(std::string_view head) {
    if (isMinidump(head)) {
        return FileFormat::Minidump;
    }
    return isElfCore(head) ? std::optional(FileFormat::ElfCore) : std::nullopt;
}

std::optional<FileFormat> textFormatOf(const Import& import) {
    for (Lines lines = import.lines(); const Line* const line = lines.next();) {
        for (const FileFormat format : allOf<FileFormat>()) {
            if (const auto isSign = readers[indexOf(format)].isSign; isSign != nullptr && isSign(*line)) {
                return format;
            }
        }
    }
    return std::nullopt;
}

std::string textOf(const ByteSource& bytes) {
    if (bytes.size > largestText) {
        throw Refusal(
            fmt::format("it has {} of text, and the limit is {}", formatSize(bytes.size), formatSize(largestText)),
            "Cut out the listing and open that.");
    }
    return decodeText(readExactly(bytes, 0, bytes.size, "the text").takeBytes());
}

Result<Imported> run(std::optional<FileFormat> format, std::string_view name, const ByteSource& bytes,
                     const ImportOptions& options, Progress& progress) {
    if (const auto possible = checkOptions(options); !possible) {
        return fail(possible.error());
    }
    try {
        Import import{bytes, options, progress};
        if (!format || readers[indexOf(*format)].isSign != nullptr) {
            import.text = textOf(bytes);
        }
        format = format ? format : textFormatOf(import);
        if (!format) {
            return failUnrecognised(name, bytes.read(0, importHeadSize), import.text);
        }
        readers[indexOf(*format)].read(import);
        if (import.result.captures.empty()) {
            throw Refusal("it lists no region that can be read");
        }
        return std::move(import.result);
    } catch (const Refusal& refusal) {
        if (progress.cancelled()) {
            return failCancelled();
        }
        const std::string as = format ? fmt::format(" as {}", readers[indexOf(*format)].title) : "";
        return fail(Cause::BadInput, fmt::format("{} cannot be read{}: {}.", name, as, refusal.what()),
                    refusal.advice());
    }
}

} // namespace

bool mayBeImported(std::string_view head) {
    return dumpFormatOf(head) || mayBeText(head);
}

Result<Imported> importFile(std::string_view name, const ByteSource& bytes, const ImportOptions& options,
                            Progress& progress) {
    const std::string head = bytes.read(0, importHeadSize);
    if (head.empty()) {
        return fail(Cause::BadInput, fmt::format("{} is empty.", name));
    }
    return mayBeImported(head) ? run(dumpFormatOf(head), name, bytes, options, progress)
                               : failUnrecognised(name, head, {});
}

Result<Imported> importAs(FileFormat format, std::string_view name, const ByteSource& bytes,
                          const ImportOptions& options, Progress& progress) {
    return run(format, name, bytes, options, progress);
}

} // namespace fragscope
