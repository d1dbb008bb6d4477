#include "engine/symbols/linux/symbol_servers.h"

#include "engine/base/text.h"
#include "engine/os/linux/environment.h"
#include "engine/os/subprocess.h"

namespace fragscope {
namespace {

/// libdwfl would ask these servers for any debug file that it does not find. The variable is hidden before any thread
/// starts. Children still get it.
const bool hasServers = hideFromLibraries("DEBUGINFOD_URLS");

/// A program and not libdebuginfod, whose many libraries would slow down every start and cannot be linked statically.
Result<std::string> askClient(std::vector<std::string> words) {
    words.insert(words.begin(), "debuginfod-find");
    return Subprocess::start(words, {Subprocess::Streams::Piped}).map([](const std::unique_ptr<Subprocess>& client) {
        const Progress progress;
        std::string output;
        for (std::string more; !(more = client->read(progress)).empty();) {
            output += more;
        }
        return output;
    });
}

} // namespace

Result<void> requireSymbolServers() {
    if (!hasServers) {
        return fail(Cause::BadInput, "No symbol server is known.", "Set DEBUGINFOD_URLS to the address of one.");
    }
    if (!askClient({"--version"})) {
        return fail(Cause::NotFound, "Asking a symbol server takes the program debuginfod-find.",
                    "Install it: on Debian and Ubuntu, the package is debuginfod.");
    }
    return {};
}

std::optional<std::filesystem::path> fetchDebugFile(const std::string& buildId) {
    // The id may come from a file, and the client takes any other word for a path or an option.
    if (buildId.empty() || buildId.find_first_not_of("0123456789abcdef") != std::string::npos) {
        return std::nullopt;
    }
    const std::string output = askClient({"debuginfo", buildId}).value_or("");
    return output.empty() ? std::nullopt : std::optional<std::filesystem::path>(trimmed(output));
}

} // namespace fragscope
