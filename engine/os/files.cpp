#include "engine/os/files.h"

namespace fragscope {
namespace fs = std::filesystem;

std::string toUtf8(const fs::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

fs::path pathFromUtf8(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

bool isSameFile(std::string_view one, std::string_view other) {
    std::error_code absent;
    const fs::path resolved = fs::canonical(pathFromUtf8(one), absent);
    // Compares names first. While a file is being replaced, two lookups of one path can find different files.
    return !absent && (resolved == fs::canonical(pathFromUtf8(other), absent) ||
                       fs::equivalent(resolved, pathFromUtf8(other), absent));
}

} // namespace fragscope
