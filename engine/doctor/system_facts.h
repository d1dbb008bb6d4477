#pragma once

#include <string>
#include <vector>

namespace fragscope {

/// The system's version and processor. It names neither the machine nor the user, as it is for a bug report.
std::string describeThisSystem();

struct MissingPermission {
    /// "other-users", "debugger" or "proc".
    std::string id;
    /// Sentences that say what cannot be done without it, and how to get it.
    std::string effect;
    std::string remedy;
};

std::vector<MissingPermission> missingPermissions();

} // namespace fragscope
