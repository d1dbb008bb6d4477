#pragma once

#include <vector>

namespace fragscope {

/// Takes a variable out of this program's environment, but not out of its children's. Call it only while there is one
/// thread. False if the variable was not set.
bool hideFromLibraries(const char* variable) noexcept;

/// This program's environment with the hidden variables. It ends with a null.
std::vector<char*> environmentForChildren();

} // namespace fragscope
