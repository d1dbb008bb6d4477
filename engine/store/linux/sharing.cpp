#include "engine/store/sharing.h"

namespace fragscope {

// Any open file can be renamed or removed here.
void allowReplacingOpenDatabases() {}

} // namespace fragscope
