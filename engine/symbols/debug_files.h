#pragma once

#include "engine/base/result.h"

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

namespace fragscope {

/// That of an ELF file, or of a Windows program or DLL. Empty for any other file.
std::string buildIdOfFile(const std::filesystem::path& path);

/// The files of some folders, by build id. They may have any names, and lie in any subfolder.
class DebugFiles {
public:
    static Result<DebugFiles> in(const std::vector<std::string>& folders);

    const std::vector<std::filesystem::path>& folders() const { return folders_; }
    /// The files that can stand for a module: its own file if that is still the same build, and then those of the
    /// folders. The first call reads the start of every file there.
    std::vector<std::filesystem::path> standingFor(const std::string& module, const std::string& buildId);

private:
    std::vector<std::filesystem::path> folders_;
    std::optional<std::map<std::string, std::vector<std::filesystem::path>>> byId_;
};

} // namespace fragscope
