#include "engine/os/files.h"

#include "engine/base/text.h"
#include "engine/os/file_system.h"

namespace fragscope {
namespace fs = std::filesystem;

std::string toUtf8(const fs::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

fs::path pathFromUtf8(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

bool isLocalPath(std::string_view path) {
    return pathFromUtf8(validUtf8(path)).is_absolute() && path.find_first_not_of("/\\") < 2;
}

bool isSameFile(std::string_view one, std::string_view other) {
    std::error_code absent;
    const auto first = resolvedPath(pathFromUtf8(one));
    const auto second = resolvedPath(pathFromUtf8(other));
    // Compares names first. While a file is being replaced, two lookups of one path can find different files.
    return first && second && fs::exists(*first, absent) &&
           (*first == *second || fs::equivalent(*first, *second, absent));
}

} // namespace fragscope
