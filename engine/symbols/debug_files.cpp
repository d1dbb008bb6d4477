#include "engine/symbols/debug_files.h"

#include "engine/base/text.h"
#include "engine/os/files.h"
#include "engine/os/streams.h"
#include "engine/symbols/build_ids.h"

namespace fragscope {

std::string buildIdOfFile(const std::filesystem::path& path) {
    const ByteSource file = bytesOfFile(path);
    const std::string id = elfBuildId(file);
    return id.empty() ? pdbSignature(file) : id;
}

Result<DebugFiles> DebugFiles::in(const std::vector<std::string>& folders) {
    DebugFiles files;
    for (const std::string& folder : folders) {
        if (std::error_code missing; !is_directory(files.folders_.emplace_back(pathFromUtf8(folder)), missing)) {
            return fail(Cause::NotFound, "There is no folder " + folder + " to look for debug files in.");
        }
    }
    return files;
}

std::vector<std::filesystem::path> DebugFiles::standingFor(const std::string& module, const std::string& buildId) {
    namespace fs = std::filesystem;
    const fs::path own = pathFromUtf8(validUtf8(module));
    if (buildId.empty()) {
        return {own};
    }
    if (!byId_) {
        byId_.emplace();
        for (const fs::path& folder : folders_) {
            std::error_code error;
            for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
                 !error && entry != end(entry); entry.increment(error)) {
                (*byId_)[buildIdOfFile(entry->path())].push_back(entry->path());
            }
        }
    }
    std::vector<fs::path> files = (*byId_)[buildId];
    if (buildIdOfFile(own) == buildId) {
        files.insert(files.begin(), own);
    }
    return files;
}

} // namespace fragscope
