#pragma once

#include <string>

namespace fragscope {

/// The comment "fragscope" in the header is how a later export knows that it may replace such a file.
std::string gzipped(std::string bytes);

} // namespace fragscope
