#include "engine/os/linux/environment.h"

#include <unistd.h>

#include <cstdlib>
#include <string>

namespace fragscope {
namespace {

std::vector<std::string>& hiddenEntries() {
    static std::vector<std::string> entries;
    return entries;
}

} // namespace

bool hideFromLibraries(const char* variable) noexcept {
    const char* const value = std::getenv(variable);
    if (!value) {
        return false;
    }
    hiddenEntries().push_back(std::string(variable) + '=' + value);
    return ::unsetenv(variable) == 0;
}

std::vector<char*> environmentForChildren() {
    std::vector<char*> entries;
    for (char** entry = environ; *entry; ++entry) {
        entries.push_back(*entry);
    }
    for (std::string& entry : hiddenEntries()) {
        entries.push_back(entry.data());
    }
    entries.push_back(nullptr);
    return entries;
}

} // namespace fragscope
