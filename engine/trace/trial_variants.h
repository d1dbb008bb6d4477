#pragma once

#include "engine/trace/injector.h"

namespace fragscope {

/// One way to run a command that needs no rebuild.
struct TrialVariant {
    std::string name;
    /// Bits of hook::option.
    std::uint32_t options = 0;
    /// As Launch::environment.
    std::vector<std::string> environment;
    /// As TrialRun::environment.
    std::string shellWords;
    bool isInstalled = true;
};

/// All but the command's own way, the simplest first. The build picks the implementation.
std::vector<TrialVariant> variantsFor(const Launch& launch);

} // namespace fragscope
