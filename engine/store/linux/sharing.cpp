#include "engine/store/sharing.h"

namespace fragscope {

// Linux already lets any open file be renamed or removed.
void allowReplacingOpenDatabases() {}

} // namespace fragscope
