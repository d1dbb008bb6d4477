#include "engine/trace/hook/linux/launch.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace fragscope::hook {
namespace {

constexpr std::string_view ringPrefix = "FRAGSCOPE_TRACE=";
constexpr std::string_view preloadPrefix = "LD_PRELOAD=";
constexpr std::string_view searchPrefix = "LD_LIBRARY_PATH=";

bool hasPrefix(const char* entry, std::string_view prefix) {
    return entry != nullptr && std::strncmp(entry, std::to_address(prefix.begin()), prefix.size()) == 0;
}

const char* lastValue(char* const* environment, std::string_view prefix) {
    const char* value = "";
    for (; environment && *environment; ++environment) {
        value = hasPrefix(*environment, prefix) ? *environment + prefix.size() : value;
    }
    return value;
}

std::size_t lengthOf(char* const* environment) {
    std::size_t count = 0;
    while (environment && environment[count]) {
        ++count;
    }
    return count;
}

/// Like fstatat(), which glibc exports only from 2.33 on.
bool statusOf(int folder, const char* path, int flags, struct stat64& status) {
#ifdef SYS_newfstatat
    return ::syscall(SYS_newfstatat, folder, path, &status, flags) == 0;
#else
    return ::syscall(SYS_fstatat64, folder, path, &status, flags) == 0;
#endif
}

/// False if it does not fit.
template <std::size_t size, typename... Arguments>
bool print(std::array<char, size>& text, const char* format, Arguments... arguments) {
    return static_cast<std::size_t>(std::snprintf(text.data(), size, format, arguments...)) < size;
}

template <typename Value>
bool readAt(int file, std::uint64_t offset, Value& value) {
    return ::pread64(file, &value, sizeof(value), static_cast<off64_t>(offset)) > 0;
}

/// The loader ignores a preloaded library if the program gains privileges.
bool gainsRights(int file) {
    struct stat64 status{};
    return (statusOf(file, "", AT_EMPTY_PATH, status) &&
            (((status.st_mode & S_ISUID) != 0 && status.st_uid != ::getuid()) ||
             ((status.st_mode & S_ISGID) != 0 && status.st_gid != ::getgid()))) ||
           (::getuid() != 0 && ::fgetxattr(file, "security.capability", nullptr, 0) > 0);
}

template <typename FileHeader, typename Segment>
Obstacle loaderObstacle(int file) {
    FileHeader header{};
    Segment segment{};
    readAt(file, 0, header);
    for (std::size_t i = 0; i < header.e_phnum && readAt(file, header.e_phoff + i * sizeof(Segment), segment); ++i) {
        if (std::array<char, 256> loader{}; segment.p_type == PT_INTERP && readAt(file, segment.p_offset, loader)) {
            loader.back() = '\0';
            // musl takes the first library of the name that it finds, and that is the 64-bit hook.
            const bool isMusl = std::is_same_v<Segment, Elf64_Phdr> && std::strstr(loader.data(), "/ld-musl");
            return isMusl || std::strstr(loader.data(), "/ld-linux") ? Obstacle::None : Obstacle::OtherLoader;
        }
    }
    return Obstacle::Static;
}

ProgramFile inspectElf(int file, bool isWide, const char* hookFolder) {
    const int bits = isWide ? 64 : 32;
    if (gainsRights(file)) {
        return {Obstacle::Privileged, bits};
    }
    const Obstacle obstacle =
        isWide ? loaderObstacle<Elf64_Ehdr, Elf64_Phdr>(file) : loaderObstacle<Elf32_Ehdr, Elf32_Phdr>(file);
    Path hook{};
    const bool hasHook = print(hook, "%s/%d/%s", hookFolder, bits, hookName) && ::access(hook.data(), R_OK) == 0;
    return {obstacle == Obstacle::None && !hasHook ? Obstacle::NoHook : obstacle, bits};
}

} // namespace

bool findProgram(const char* name, Path& path) {
    const auto canRun = [&path] {
        struct stat64 status{};
        return statusOf(AT_FDCWD, path.data(), 0, status) && S_ISREG(status.st_mode) &&
               ::access(path.data(), X_OK) == 0;
    };
    if (std::strchr(name, '/')) {
        return print(path, "%s", name) && canRun();
    }
    const char* const given = std::getenv("PATH");
    for (const char* rest = given ? given : "/bin:/usr/bin";; ++rest) {
        const auto length = static_cast<int>(std::strcspn(rest, ":"));
        if (print(path, "%.*s%s%s", length, rest, length > 0 ? "/" : "", name) && canRun()) {
            return true;
        }
        rest += length;
        if (*rest == '\0') {
            return false;
        }
    }
}

ProgramFile inspectProgram(const char* path, const char* hookFolder) {
    constexpr int deepestInterpreter = 4;
    std::array<char, 256> start{};
    for (int depth = 0; depth <= deepestInterpreter; ++depth) {
        const int file = ::open64(path, O_RDONLY | O_CLOEXEC);
        if (file < 0) {
            break;
        }
        start = {};
        readAt(file, 0, start);
        start.back() = '\0';
        const bool isScript = hasPrefix(start.data(), "#!");
        const ProgramFile found = hasPrefix(start.data(), ELFMAG)
                                      ? inspectElf(file, start[EI_CLASS] == ELFCLASS64, hookFolder)
                                      : ProgramFile();
        ::close(file);
        if (!isScript) {
            return found;
        }
        char* const interpreter = &start[2] + std::strspn(&start[2], " \t");
        interpreter[std::strcspn(interpreter, " \t\n")] = '\0';
        path = interpreter;
    }
    return {};
}

std::size_t roomForHookEntries(char* const* environment, const char* hookFolder) {
    constexpr std::size_t fixedText = 128;
    const std::size_t text = fixedText + 2 * std::strlen(hookFolder) +
                             std::strlen(lastValue(environment, preloadPrefix)) +
                             std::strlen(lastValue(environment, searchPrefix));
    return lengthOf(environment) + 4 + text / sizeof(char*);
}

char** withHookEntries(char** room, char* const* environment, const char* hookFolder, int ringId) {
    char** entry = std::copy_n(environment, lengthOf(environment), room);
    char* text = reinterpret_cast<char*>(entry + 4);
    const char* const end = reinterpret_cast<char*>(room + roomForHookEntries(environment, hookFolder));
    const auto add = [&](const char* format, auto... arguments) {
        *entry++ = text;
        text += std::snprintf(text, static_cast<std::size_t>(end - text), format, arguments...) + 1;
    };
    const char* const preload = lastValue(environment, preloadPrefix);
    const char* const searchPath = lastValue(environment, searchPrefix);
    const auto separatorFor = [](const char* rest) { return *rest == '\0' ? "" : ":"; };
    add("FRAGSCOPE_TRACE=%d", ringId);
    add("LD_PRELOAD=%s%s%s", hookName, separatorFor(preload), preload);
    add("LD_LIBRARY_PATH=%s/64:%s/32%s%s", hookFolder, hookFolder, separatorFor(searchPath), searchPath);
    *entry = nullptr;
    return room;
}

// Not strtol, which recent headers turn into a function that an older glibc lacks.
int numberIn(char* const* environment, std::string_view prefix) {
    const std::string_view value = lastValue(environment, prefix);
    int number = -1;
    std::from_chars(std::to_address(value.begin()), std::to_address(value.end()), number);
    return number;
}

int ringIdIn(char** environment) {
    return numberIn(environment, ringPrefix);
}

// The kernel lays the environment's strings end to end, so the hook's entries are recognised by their addresses.
void removeHookEntries(char** environment) {
    while (environment && *environment && !hasPrefix(*environment, ringPrefix)) {
        ++environment;
    }
    if (!environment) {
        return;
    }
    const char* const first = *environment;
    const char* end = first;
    for (const std::string_view prefix : {ringPrefix, preloadPrefix, searchPrefix}) {
        end += hasPrefix(end, prefix) ? std::strlen(end) + 1 : 0;
    }
    char** kept = environment;
    for (; *environment; ++environment) {
        *kept = *environment;
        kept += *environment < first || *environment >= end ? 1 : 0;
    }
    std::fill(kept, environment, nullptr);
}

} // namespace fragscope::hook
