#pragma once

#include "engine/base/progress.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace fragscope {

// What fragscope's two programs need from the operating system. The build picks the file that implements it.

/// Call it first. Sets the standard streams up to carry bytes and UTF-8 unchanged, and returns the arguments after
/// the program's name, in UTF-8.
std::vector<std::string> startProgram(int argc, char** argv);

/// The window calls this once it has nothing more to print. On Windows, closing the console would otherwise kill it.
void leaveConsole();

/// Whether Ctrl+C is meant for this program, or for one that it runs in the same terminal.
enum class Keyboard : std::uint8_t { IsOurs, IsTheChilds };

/// From now on, Ctrl+C or a request to terminate only cancels interruption(). A second one ends the program as usual.
void catchInterruptions(Keyboard keyboard = Keyboard::IsOurs);
inline Progress& interruption() {
    static constinit Progress progress;
    return progress;
}

/// The file that this process runs. Empty if the system does not say.
std::filesystem::path ownProgram();

bool errorsGoToTerminal();

/// Lowers the calling thread's priority below that of the program's other threads, from now on.
void lowerThreadPriority();

bool canStartElevated();

/// Starts this program again as administrator, after the system has asked the user. False if they decline.
bool startElevated(const std::string& argument);

} // namespace fragscope
