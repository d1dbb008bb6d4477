#pragma once

#include <vector>

namespace fragscope {

/// Removes a variable from this program's environment, but still passes it to children. Call it only while there is one
/// thread. Returns false if the variable was not set.
bool hideFromLibraries(const char* variable) noexcept;

/// This program's environment, including the hidden variables. It ends with a null pointer.
std::vector<char*> environmentForChildren();

} // namespace fragscope
