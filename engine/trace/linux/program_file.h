#pragma once

#include "engine/trace/hook/linux/launch.h"
#include "engine/trace/injector.h"

namespace fragscope {

/// Inspects the program that the command would run.
inline hook::ProgramFile inspect(const Launch& launch) {
    hook::Path path{};
    const std::filesystem::path program = launch.command.front();
    return hook::findProgram((program.has_parent_path() ? launch.folder / program : program).c_str(), path)
               ? hook::inspectProgram(path.data(), installedHookFolder().c_str())
               : hook::ProgramFile();
}

} // namespace fragscope
