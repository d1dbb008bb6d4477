#include "engine/trace/trial_variants.h"

#include "engine/base/text.h"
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

std::string forAShell(const std::string& entry) {
    const std::size_t value = entry.find('=') + 1;
    const bool isPlain = std::ranges::all_of(entry, [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
               std::string_view("=/._-+:").find(c) != std::string_view::npos;
    });
    return isPlain ? entry : entry.substr(0, value) + '\'' + replaced(entry.substr(value), "'", R"('\'')") + '\'';
}

TrialVariant settingOf(std::string name, const std::string& entry) {
    return {std::move(name), 0, {entry}, forAShell(entry)};
}

std::string preloading(const std::string& library) {
    const char* const others = std::getenv("LD_PRELOAD");
    return "LD_PRELOAD=" + library + (others ? ':' + std::string(others) : "");
}

} // namespace

std::vector<TrialVariant> variantsFor(const Launch& launch) {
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
    const auto allocatorOf = [&](std::string name, std::initializer_list<const char*> files) {
        const std::string library = firstOf(files);
        TrialVariant variant = settingOf(std::move(name), preloading(library));
        variant.isInstalled = !library.empty();
        return variant;
    };
    const auto hookSettingOf = [&](std::string name, const std::string& entry) {
        TrialVariant variant = settingOf(std::move(name), entry);
        const fs::path hook = installedHookFolder() / (bits == 32 ? "32" : "64") / hook::hookName;
        variant.shellWords = forAShell(preloading(hook)) + ' ' + variant.shellWords;
        return variant;
    };
    // Setting either threshold stops glibc from raising both, so the two differ only in what they leave at the top.
    return {settingOf("mmap-threshold", "MALLOC_MMAP_THRESHOLD_=131072"),
            settingOf("trim-threshold", "MALLOC_TRIM_THRESHOLD_=0"),
            settingOf("one-arena", "MALLOC_ARENA_MAX=1"),
            hookSettingOf("periodic-trim", "FRAGSCOPE_TRIM_MS=250"),
            hookSettingOf("low-frag", "FRAGSCOPE_LOW_FRAG=1"),
            allocatorOf("jemalloc", {"libjemalloc.so.2"}),
            allocatorOf("mimalloc", {"libmimalloc.so.3", "libmimalloc.so.2", "libmimalloc.so.1"}),
            allocatorOf("tcmalloc", {"libtcmalloc_minimal.so.4", "libtcmalloc.so.4"})};
}

} // namespace fragscope
