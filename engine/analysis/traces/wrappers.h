#pragma once

#include <span>
#include <string>

namespace fragscope {

/// Whether a function only allocates for its caller, as xmalloc and PyMem_Malloc do, to judge by its name. `patterns`
/// are the user's own names, with or without their scopes, in which * stands for any text.
bool isWrapper(std::string_view function, std::span<const std::string> patterns = {});

} // namespace fragscope
