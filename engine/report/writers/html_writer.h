#pragma once

#include "engine/report/page/page.h"

#include <iosfwd>

namespace fragscope {

/// Writes one page that needs nothing else, and stays under 2 MiB.
void writeHtml(std::ostream& out, const PageRequest& request);

} // namespace fragscope
