#pragma once

#include <span>
#include <string>

namespace fragscope {

struct Drive {
    /// "C:"
    std::string letter;
    /// "\Device\HarddiskVolume3"
    std::string device;
};

/// A path as the kernel gives it, as people know it: with a drive letter, or as \\server\share. One on a volume
/// that has no letter stays as it is.
std::string drivePath(std::string_view kernelPath, std::span<const Drive> drives);

/// Whether `path` is in `folder` or below it, by whole names and in any letter case.
bool isInFolder(std::string_view path, std::string_view folder);

} // namespace fragscope
