#pragma once

#include <span>
#include <string>

namespace fragscope {

struct Drive {
    /// For example "C:".
    std::string letter;
    /// For example "\Device\HarddiskVolume3".
    std::string device;
};

/// Converts a kernel path to the familiar form, with a drive letter or as \\server\share. A path on a volume that has
/// no letter is returned unchanged.
std::string drivePath(std::string_view kernelPath, std::span<const Drive> drives);

/// Whether `path` is in `folder` or below it. It compares complete path components and ignores case.
bool isInFolder(std::string_view path, std::string_view folder);

} // namespace fragscope
