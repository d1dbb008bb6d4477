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

// A hooked program gets three more entries at the end of its environment. The loader uses the last entry of each name,
// so the existing entries can stay, and removing the three restores the environment exactly. The hook is found through
// LD_LIBRARY_PATH, which unlike LD_PRELOAD may hold spaces. On that path, the loader also silently skips the hook of
// the other bitness.

/// The number of words that withHookEntries() needs.
std::size_t roomForHookEntries(char* const* environment, const char* hookFolder);
/// Fills `room` with the longer environment, and then the text of its new entries.
char** withHookEntries(char** room, char* const* environment, const char* hookFolder, int ringId);

/// Negative if the environment lacks the entries.
int ringIdIn(char** environment);
/// Removes the entries that the program started with, but not values that a library has set since.
void removeHookEntries(char** environment);

/// The number in the last entry that starts with `prefix`, or -1.
int numberIn(char* const* environment, std::string_view prefix);

} // namespace fragscope::hook
