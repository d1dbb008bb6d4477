#include "engine/store/files.h"

#include "engine/store/streams.h"

#include <fmt/core.h>

#include <random>

namespace fragscope {
namespace fs = std::filesystem;
namespace {

using Writer = std::function<Result<void>(const fs::path&)>;

Result<void> writeAndRename(const fs::path& path, const Writer& write) {
    if (path.empty()) {
        return fail(Cause::BadInput, "its name is empty");
    }
    std::error_code error;
    const fs::file_status old = fs::status(path, error);
    // Renaming would put a plain file in the place of a device such as /dev/null.
    if (fs::exists(old) && !fs::is_regular_file(old)) {
        return fail(Cause::BadInput, fs::is_directory(old) ? "it is a folder" : "it is not a regular file");
    }
    // Through a symbolic link, it is the file behind it that is replaced.
    const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
    if (error) {
        return fail(Cause::System, error.message());
    }
    if (!fs::is_directory(target.parent_path(), error)) {
        return fail(Cause::NotFound, "its folder does not exist");
    }
    const fs::path temporary = target.parent_path() / fmt::format(".fragscope-{:08x}.tmp", std::random_device()());
    // It is made here, as SQLite says of a file that it may not make only that it does not exist.
    Result<void> result = writeFile(temporary, [](std::ostream&) {}).and_then([&] { return write(temporary); });
    if (result) {
        if (fs::exists(old)) {
            fs::permissions(temporary, old.permissions(), error);
        }
        fs::rename(temporary, target, error);
        if (error) {
            result = fail(Cause::System, error.message());
        }
    }
    if (!result) {
        fs::remove(temporary, error);
    }
    return result;
}

} // namespace

std::string toUtf8(const fs::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

fs::path pathFromUtf8(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

bool isSameFile(std::string_view one, std::string_view other) {
    std::error_code absent;
    return fs::equivalent(pathFromUtf8(one), pathFromUtf8(other), absent);
}

Result<void> replaceFile(const fs::path& path, const Writer& write) {
    Result<void> result = writeAndRename(path, write);
    if (result || result.error().cause == Cause::Cancelled) {
        return result;
    }
    std::error_code ignored;
    return fail(result.error().cause,
                fmt::format("Cannot save {}: {}.", path.empty() ? "the file" : toUtf8(path), result.error().message),
                fs::is_regular_file(path, ignored) ? "The existing file is unchanged." : "");
}

Result<void> checkReplaceable(const fs::path& path) {
    const auto tried = replaceFile(path, [](const fs::path&) -> Result<void> { return failCancelled(); });
    return tried.error().cause == Cause::Cancelled ? Result<void>() : tried;
}

void removeLogOf(const fs::path& path) {
    for (const char* const suffix : {"-wal", "-shm"}) {
        std::error_code absent;
        fs::remove(fs::weakly_canonical(path) += suffix, absent);
    }
}

} // namespace fragscope
