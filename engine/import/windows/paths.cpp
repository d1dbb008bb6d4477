#include "engine/import/windows/paths.h"

#include "engine/base/text.h"

#include <fmt/format.h>

namespace fragscope {

bool isInFolder(std::string_view path, std::string_view folder) {
    return path.size() > folder.size() && path[folder.size()] == '\\' &&
           equalsIgnoringCase(path.substr(0, folder.size()), folder);
}

std::string drivePath(std::string_view kernelPath, std::span<const Drive> drives) {
    for (const Drive& drive : drives) {
        if (isInFolder(kernelPath, drive.device)) {
            return fmt::format("{}{}", drive.letter, kernelPath.substr(drive.device.size()));
        }
    }
    for (const std::string_view network : {R"(\Device\Mup)", R"(\??\UNC)"}) {
        if (isInFolder(kernelPath, network)) {
            return fmt::format("\\{}", kernelPath.substr(network.size()));
        }
    }
    constexpr std::string_view dosDevices = R"(\??)";
    return std::string(kernelPath.substr(isInFolder(kernelPath, dosDevices) ? dosDevices.size() + 1 : 0));
}

} // namespace fragscope
