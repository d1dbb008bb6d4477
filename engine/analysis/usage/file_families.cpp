#include "engine/analysis/usage/file_families.h"

#include "engine/model/naming.h"

#include <cctype>

namespace fragscope {
namespace {

constexpr std::size_t fewestAlike = 8;
constexpr std::size_t fewestInFolder = 64;

/// Each run of letters and digits that has a digit becomes a star, which covers counters, dates and hashes.
std::string patternOf(std::string_view name) {
    std::string pattern;
    for (auto at = name.begin(); at != name.end();) {
        const auto end = std::find_if(at, name.end(), [](unsigned char c) { return std::isalnum(c) == 0; });
        const std::string_view word(at, end);
        pattern += word.find_first_of("0123456789") == std::string_view::npos ? word : "*";
        pattern.append(end, end == name.end() ? end : end + 1);
        at = end == name.end() ? end : end + 1;
    }
    return pattern;
}

} // namespace

FileFamilies::FileFamilies(const Capture& capture) {
    struct File {
        StringId owner;
        std::string_view name;
        /// Empty for a module: those of one folder have nothing to do with each other.
        std::string_view folder;
        std::string pattern;
    };
    std::vector<File> files;
    std::unordered_map<std::string, std::size_t> alike;
    std::unordered_map<std::string_view, std::size_t> inFolder;
    for (const Region& region : capture.regions()) {
        if (region.ownerIsFile && families_.try_emplace(region.owner).second) {
            const std::string_view path = capture.text(region.owner);
            const std::string_view name = fileName(path, capture.process().os);
            const std::size_t folderLength = region.kind == Kind::Image ? 0 : remainderOf(path.size(), name.size() + 1);
            const File& file = files.emplace_back(region.owner, name, path.substr(0, folderLength), patternOf(name));
            ++alike[file.pattern];
            ++inFolder[file.folder];
        }
    }
    for (const auto& [owner, name, folder, pattern] : files) {
        const std::size_t neighbours = folder.empty() ? 0 : inFolder[folder];
        const bool saysSomething = pattern.find_first_not_of("*-_. ") != std::string::npos || folder.empty();
        if (neighbours >= fewestInFolder && (alike[pattern] <= neighbours / 2 || !saysSomething)) {
            families_[owner] = {"files in " + std::string(folder), neighbours};
        } else if (alike[pattern] >= fewestAlike && pattern != name) {
            families_[owner] = {"files like " + pattern, alike[pattern]};
        } else {
            families_[owner] = {std::string(name)};
        }
    }
}

} // namespace fragscope
