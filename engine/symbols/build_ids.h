#pragma once

#include "engine/base/byte_source.h"
#include "engine/memory/process_memory.h"

namespace fragscope {

// Each function returns the id in the form that debuggers and symbol servers use, or an empty string if there is none.

/// The build id of a little-endian ELF file, in lower-case hexadecimal.
std::string elfBuildId(const ByteSource& file);

/// The signature and age of the PDB that goes with a Windows program or DLL, in upper-case hexadecimal.
std::string pdbSignature(const ByteSource& file);

/// From a CodeView record, as a minidump has for each module. Breakpad puts ELF build ids in such records too.
std::string idInCodeView(std::string_view record);

/// A loaded module as the source for elfBuildId(). `memory` must outlive it.
ByteSource loadedImage(const ProcessMemory& memory, Range module);

} // namespace fragscope
