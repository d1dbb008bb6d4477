#include "engine/source/file_source.h"

#include "engine/base/units.h"
#include "engine/import/listings/vmusage.h"
#include "engine/os/files.h"
#include "engine/os/streams.h"
#include "engine/source/dump_heap.h"
#include "engine/source/unpacking.h"
#include "engine/store/database/file_header.h"

#include <fmt/format.h>

#include <iostream>

namespace fragscope {
namespace {

constexpr Bytes longestUsageLog = 256 * mebibyte;

Result<Source> fromCaptureFile(Result<CaptureReader> reader, const std::string& name, const SourceOptions& options) {
    if (!reader) {
        return fail(reader.error());
    }
    if (options.addressSpace.bits || options.addressSpace.ceiling) {
        return fail(Cause::BadInput, fmt::format("{} is a capture file, which has its own bitness and ceiling.", name),
                    "They can be set only for other tools' dumps and listings.");
    }
    Source source{.kind = Source::Kind::CaptureFile, .name = name, .entries = reader->entries()};
    source.file = std::make_shared<CaptureFile>(std::move(*reader));
    return source;
}

Result<Source> fromUsageLog(const ByteSource& bytes, const std::string& name, const ImportOptions& options,
                            Progress& progress) {
    if (options.bits || options.ceiling) {
        return fail(Cause::BadInput, fmt::format("{} is a vmUsage log, which has no address space to set.", name),
                    "The bitness and the ceiling can be set only for dumps and listings.");
    }
    if (bytes.size > longestUsageLog) {
        return fail(Cause::BadInput,
                    fmt::format("{} is a vmUsage log of more than {}.", name, formatSize(longestUsageLog)),
                    "Split it.");
    }
    return readUsageLog(name, bytes.read(0, bytes.size), progress).map([&](UsageLog&& log) {
        return Source{.kind = Source::Kind::UsageLog,
                      .name = name,
                      .warnings = std::move(log.warnings),
                      .log = std::make_shared<const std::vector<Sample>>(std::move(log.samples))};
    });
}

Result<Source> fromOtherTool(const ByteSource& bytes, const std::string& name, const SourceOptions& options,
                             Progress& progress) {
    if (isUsageLog(bytes.read(0, importHeadSize))) {
        return fromUsageLog(bytes, name, options.addressSpace, progress);
    }
    const auto addHeap = [&](Imported&& imported) -> Result<Imported> {
        if (options.detail != Detail::Heap || !imported.memory) {
            return std::move(imported);
        }
        return withHeapOfDump(imported, options.leaks, progress).map([&](CapturePtr&& capture) {
            imported.captures = {std::move(capture)};
            return std::move(imported);
        });
    };
    return importFile(name, bytes, options.addressSpace, progress).and_then(addHeap).map([&](Imported&& imported) {
        Source source{.kind = Source::Kind::Import,
                      .name = name,
                      .inferred = imported.inferred,
                      .holdsMemory = imported.memory != nullptr,
                      .memory = imported.memory,
                      .captures = std::move(imported.captures)};
        for (const CapturePtr& capture : source.captures) {
            source.entries.push_back(entryFor({capture}, source.entries.size() + 1));
        }
        return source;
    });
}

Bytes unpackedLimitFor(std::string_view head) {
    if (startsAsDatabase(head) || isPacked(head) || isDump(head)) {
        return largestUnpacked;
    }
    return mayBeImported(head.substr(0, importHeadSize)) ? largestText : 0;
}

/// A compressed core is often zipped again, for a site that takes only zip files.
Result<Source> fromBytes(ByteSource bytes, const std::string& name, const SourceOptions& options, Progress& progress) {
    constexpr int mostLayers = 2;
    for (int layer = 0; layer < mostLayers && isPacked(bytes.read(0, importHeadSize)); ++layer) {
        auto unpacked = unpack(bytes, name, unpackedLimitFor, progress);
        if (!unpacked) {
            return fail(unpacked.error());
        }
        bytes = std::move(*unpacked);
    }
    return startsAsDatabase(bytes.read(0, fileHeaderSize))
               ? fromCaptureFile(CaptureReader::fromBytes(bytes.read(0, bytes.size), name), name, options)
               : fromOtherTool(bytes, name, options, progress);
}

Result<Source> readStream(std::istream& stream, const std::string& name, const SourceOptions& options,
                          Progress& progress) {
    std::string head = readUpTo(stream, importHeadSize);
    if (!startsAsDatabase(head) && !mayBeImported(head) && !isPacked(head)) {
        return readBytes(head, name, options, progress);
    }
    return readRest(stream, std::move(head), name).and_then([&](const std::string& bytes) {
        return readBytes(bytes, name, options, progress);
    });
}

Result<Source> readPath(const std::string& name, const SourceOptions& options, Progress& progress) {
    const std::filesystem::path path = pathFromUtf8(name);
    auto stream = openToRead(path);
    if (!stream) {
        return fail(stream.error());
    }
    // A pipe has no size, and a file in /proc claims to be empty.
    const ByteSource bytes = bytesOfFile(path);
    if (bytes.size == 0) {
        return readStream(*stream, name, options, progress);
    }
    return startsAsDatabase(bytes.read(0, fileHeaderSize)) ? fromCaptureFile(CaptureReader::open(path), name, options)
                                                           : fromBytes(bytes, name, options, progress);
}

} // namespace

Result<Source> readBytes(std::string_view bytes, const std::string& name, const SourceOptions& options,
                         Progress& progress) {
    if (startsAsDatabase(bytes)) {
        return fromCaptureFile(CaptureReader::fromBytes(bytes, name), name, options);
    }
    return fromBytes(ByteSource::viewing(bytes), name, options, progress).map([](Source&& source) {
        source.memory = nullptr; // It reads from `bytes`, which the source outlives.
        return std::move(source);
    });
}

Result<Source> readFileOrInput(const std::string& path, const SourceOptions& options, Progress& progress) {
    if (path == "-") {
        return readStream(std::cin, "Standard input", options, progress);
    }
    return readPath(path, options, progress).map([&](Source&& source) {
        source.path = path;
        return std::move(source);
    });
}

} // namespace fragscope
