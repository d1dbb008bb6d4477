#include "engine/os/streams.h"
#include "engine/trace/linux/program_file.h"

#include <elf.h>

#include <ranges>

namespace fragscope {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> libraryFolders() {
    std::vector<fs::path> folders;
    const char* const given = std::getenv("LD_LIBRARY_PATH");
    const std::string searched = given ? given : "";
    for (const auto folder : std::views::split(searched, ':')) {
        folders.emplace_back(folder.begin(), folder.end());
    }
    for (const char* const name : {"/usr/local/lib", "/usr/local/lib64", "/usr/lib", "/usr/lib64", "/usr/lib32"}) {
        folders.emplace_back(name);
    }
    std::error_code unreadable;
    for (const fs::path& folder : fs::directory_iterator("/usr/lib", unreadable)) {
        if (folder.filename().native().find("-linux-gnu") != std::string::npos) {
            folders.push_back(folder);
        }
    }
    return folders;
}

/// 0 if the library is missing or is not an ELF file.
int bitsOf(const fs::path& library) {
    const std::string head = headOf(library, EI_NIDENT);
    return head.size() == EI_NIDENT && head.starts_with(ELFMAG) ? 32 * head[EI_CLASS] : 0;
}

} // namespace

std::vector<std::pair<std::string, std::string>> allocatorsFor(const Launch& launch) {
    const int bits = inspect(launch).bits;
    const std::vector<fs::path> folders = libraryFolders();
    const auto firstOf = [&](std::initializer_list<const char*> names) {
        for (const fs::path& folder : folders) {
            for (const char* const name : names) {
                if (const int found = bitsOf(folder / name); found != 0 && (found == bits || bits == 0)) {
                    return (folder / name).native();
                }
            }
        }
        return std::string();
    };
    return {{"jemalloc", firstOf({"libjemalloc.so.2"})},
            {"mimalloc", firstOf({"libmimalloc.so.3", "libmimalloc.so.2", "libmimalloc.so.1"})},
            {"tcmalloc", firstOf({"libtcmalloc_minimal.so.4", "libtcmalloc.so.4"})}};
}

} // namespace fragscope
