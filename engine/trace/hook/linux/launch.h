#pragma once

#include "engine/trace/hook/protocol.h"

namespace fragscope::hook {

// Starts a program under the hook. The tracer uses this code, and so does the hook when its program calls exec, where
// nothing may be allocated.

constexpr const char* hookName = "libfragscope-hook.so";

using Path = std::array<char, 4096>;

/// Finds the program as execvp() would. False if it is not found.
bool findProgram(const char* name, Path& path);

struct ProgramFile {
    Obstacle obstacle = Obstacle::None;
    /// 0 if the file does not say.
    int bits = 0;
};

/// Inspects a program, or a script's interpreter. An unreadable file is assumed to have no obstacle.
ProgramFile inspectProgram(const char* path, const char* hookFolder);

/// Three entries to append to an environment. The loader uses the last entry of each name, so the existing entries can
/// stay, and removing these restores the environment exactly. The hook is found through LD_LIBRARY_PATH, which unlike
/// LD_PRELOAD may hold spaces. On that path, the loader also silently skips the hook of the other bitness.
class HookEntries {
public:
    static constexpr std::size_t count = 3;

    /// False if the entries would be too long.
    bool fill(char* const* environment, const char* hookFolder, int ringId);
    std::array<char*, count> all() { return {ring_.data(), preload_.data(), searchPath_.data()}; }

    /// Negative if the environment lacks the entries.
    static int ringIdIn(char** environment);
    /// Removes the entries that the program started with, but not values that a library has set since.
    static void removeFrom(char** environment);

private:
    std::array<char, 32> ring_{};
    Path preload_{};
    std::array<char, 32768> searchPath_{};
};

} // namespace fragscope::hook
