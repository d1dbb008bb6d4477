#include "engine/source/file_source.h"

#include "engine/base/units.h"
#include "engine/import/listings/vmusage.h"
#include "engine/os/files.h"
#include "engine/os/streams.h"
#include "engine/store/database/file_header.h"

#include <fmt/format.h>

#include <iostream>

namespace fragscope {
namespace {

constexpr Bytes longestUsageLog = 256 * mebibyte;

Result<Source> fromCaptureFile(Result<CaptureReader> reader, const std::string& name, const ImportOptions& options) {
    if (!reader) {
        return fail(reader.error());
    }
    if (options.bits || options.ceiling) {
        return fail(Cause::BadInput, fmt::format("{} is a capture file, which has its own bitness and ceiling.", name),
                    "They can be set only for other tools' dumps and listings.");
    }
    Source source{.kind = Source::Kind::CaptureFile, .name = name, .entries = reader->entries()};
    source.file = std::make_shared<CaptureFile>(std::move(*reader));
    return source;
}

Result<Source> fromUsageLog(const ByteSource& bytes, const std::string& name, Progress& progress) {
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

Result<Source> fromOtherTool(const ByteSource& bytes, const std::string& name, const ImportOptions& options,
                             Progress& progress) {
    if (isUsageLog(bytes.read(0, importHeadSize))) {
        return fromUsageLog(bytes, name, progress);
    }
    return importFile(name, bytes, options, progress).map([&](Imported&& imported) {
        Source source{.kind = Source::Kind::Import,
                      .name = name,
                      .inferred = imported.inferred,
                      .captures = std::move(imported.captures)};
        for (const CapturePtr& capture : source.captures) {
            source.entries.push_back(entryFor({capture}, source.entries.size() + 1));
        }
        return source;
    });
}

Result<Source> readStream(std::istream& stream, const std::string& name, const ImportOptions& options,
                          Progress& progress) {
    std::string head = readUpTo(stream, importHeadSize);
    if (!startsAsDatabase(head) && !mayBeImported(head)) {
        return readBytes(head, name, options, progress);
    }
    return readRest(stream, std::move(head), name).and_then([&](const std::string& bytes) {
        return readBytes(bytes, name, options, progress);
    });
}

Result<Source> readPath(const std::string& name, const ImportOptions& options, Progress& progress) {
    const std::filesystem::path path = pathFromUtf8(name);
    auto stream = openToRead(path);
    if (!stream) {
        return fail(stream.error());
    }
    // A pipe has no size, and a file in /proc claims to be empty.
    std::error_code error;
    const Bytes size = std::filesystem::file_size(path, error);
    if (error || size == 0) {
        return readStream(*stream, name, options, progress);
    }
    const ByteSource bytes{size, [&stream](Bytes offset, std::size_t count) {
                               stream->clear();
                               stream->seekg(static_cast<std::streamoff>(offset));
                               return readUpTo(*stream, count);
                           }};
    return startsAsDatabase(bytes.read(0, fileHeaderSize)) ? fromCaptureFile(CaptureReader::open(path), name, options)
                                                           : fromOtherTool(bytes, name, options, progress);
}

} // namespace

Result<Source> readBytes(std::string_view bytes, const std::string& name, const ImportOptions& options,
                         Progress& progress) {
    return startsAsDatabase(bytes) ? fromCaptureFile(CaptureReader::fromBytes(bytes, name), name, options)
                                   : fromOtherTool(ByteSource::viewing(bytes), name, options, progress);
}

Result<Source> readFileOrInput(const std::string& path, const ImportOptions& options, Progress& progress) {
    if (path == "-") {
        return readStream(std::cin, "Standard input", options, progress);
    }
    return readPath(path, options, progress).map([&](Source&& source) {
        source.path = path;
        return std::move(source);
    });
}

} // namespace fragscope
