#pragma once

#include "engine/import/windows/capture.h"
#include "engine/os/windows/system.h"

namespace fragscope {

/// The file behind each image and mapped view, by allocation base. It asks the memory manager and not the loader,
/// so it also finds images that were mapped only for their resources, or by hand.
std::map<Address, WindowsFile> readMappedFiles(HANDLE process, WindowsBlocks blocks);

/// Of the program that the process runs. Nothing if its file cannot be read.
std::optional<bool> isLargeAddressAware(HANDLE process, int bits);

} // namespace fragscope
