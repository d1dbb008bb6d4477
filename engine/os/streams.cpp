#include "engine/os/streams.h"

#include "engine/base/range.h"
#include "engine/os/files.h"

#include <fmt/format.h>

#include <cerrno>

namespace fragscope {

Result<std::ifstream> openToRead(const std::filesystem::path& path) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) {
        return fail(Cause::BadInput, fmt::format("{} is a folder.", toUtf8(path)));
    }
    std::ifstream stream(path, std::ios::binary);
    if (!stream) {
        const int reason = errno;
        return fail(reason == ENOENT ? Cause::NotFound : Cause::System,
                    fmt::format("Cannot open {}: {}.", toUtf8(path), std::generic_category().message(reason)));
    }
    return stream;
}

Result<void> writeFile(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write) {
    std::ofstream file(path, std::ios::binary);
    if (file) {
        write(file);
        file.close();
    }
    return file ? Result<void>() : fail(Cause::System, std::generic_category().message(errno));
}

std::string readUpTo(std::istream& stream, std::size_t count) {
    std::string bytes(count, '\0');
    stream.read(bytes.data(), static_cast<std::streamsize>(count));
    bytes.resize(static_cast<std::size_t>(stream.gcount()));
    return bytes;
}

ByteSource bytesOfFile(const std::filesystem::path& path) {
    std::error_code error;
    const Bytes size = std::filesystem::file_size(path, error);
    if (error || size == 0) {
        return {};
    }
    return {size, [stream = std::make_shared<std::ifstream>(path, std::ios::binary)](Bytes offset, std::size_t count) {
                stream->clear();
                stream->seekg(static_cast<std::streamoff>(offset));
                return readUpTo(*stream, count);
            }};
}

std::string headOf(const std::filesystem::path& path, std::size_t count) {
    std::ifstream file(path, std::ios::binary);
    return readUpTo(file, count);
}

Result<std::string> readRest(std::istream& stream, std::string start, std::string_view name) {
    while (stream.good()) {
        const std::string more = readUpTo(stream, mebibyte);
        if (start.size() + more.size() > gibibyte) {
            return fail(Cause::BadInput, fmt::format("{} is longer than 1 GiB.", name),
                        "Save it to a file and open that.");
        }
        start += more;
    }
    if (stream.bad()) {
        return fail(Cause::System, fmt::format("Cannot read {} to its end.", name));
    }
    return start;
}

} // namespace fragscope
