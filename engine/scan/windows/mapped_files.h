#pragma once

#include "engine/import/windows/capture.h"
#include "engine/os/windows/system.h"

namespace fragscope {

/// The file behind each image and mapped view, keyed by allocation base. It asks the memory manager rather than the
/// loader, so it also finds images that were mapped manually or only for their resources.
std::map<Address, WindowsFile> readMappedFiles(HANDLE process, WindowsBlocks blocks);

/// Reads the flag from the program that the process runs. Returns nothing if its file cannot be read.
std::optional<bool> isLargeAddressAware(HANDLE process, int bits);

} // namespace fragscope
