#pragma once

#include "engine/memory/process_memory.h"

#include <optional>
#include <string>

namespace fragscope {

/// The C++ class whose objects start with the word `vtable`, from its type information in the Itanium ABI's layout.
/// Returns nothing if that is not a vtable. Bytes that `memory` lacks are taken from `moduleFiles`.
std::optional<std::string> classWithVtable(Address vtable, Bytes wordSize, const ProcessMemory& memory,
                                           const ProcessMemory& moduleFiles);

} // namespace fragscope
