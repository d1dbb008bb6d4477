#pragma once

#include "engine/trace/hook/protocol.h"

namespace fragscope::hook {

// Starting a program under the hook. The tracer does it, and so does the hook when its program replaces itself, where
// nothing may be allocated.

constexpr const char* hookName = "libfragscope-hook.so";

using Path = std::array<char, 4096>;

/// Where execvp() would find it. False if nowhere.
bool findProgram(const char* name, Path& path);

struct ProgramFile {
    Obstacle obstacle = Obstacle::None;
    /// 0 if the file does not say.
    int bits = 0;
};

/// Of a program, or a script's interpreter. One that cannot be read gets the benefit of the doubt.
ProgramFile inspectProgram(const char* path, const char* hookFolder);

/// Three entries to add at the end of an environment. The loader goes by the last entry of a name, so taking them out
/// again leaves the environment exactly as it was. The hook is found by a search path, which unlike LD_PRELOAD may
/// hold spaces, and on which the loader passes over the hook of the other width in silence.
class HookEntries {
public:
    static constexpr std::size_t count = 3;

    /// False if they would be too long.
    bool fill(char* const* environment, const char* hookFolder, int ringId);
    std::array<char*, count> all() { return {ring_.data(), preload_.data(), searchPath_.data()}; }

    /// Negative if they are not there.
    static int ringIdIn(char** environment);
    /// Those that the program started with, and not what a library has set since.
    static void removeFrom(char** environment);

private:
    std::array<char, 32> ring_{};
    Path preload_{};
    std::array<char, 32768> searchPath_{};
};

} // namespace fragscope::hook
