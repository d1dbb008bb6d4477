#pragma once

namespace fragscope {

/// Lets moveOver() and discardFile() work on the databases that this process then opens for reading. The build picks
/// the file that implements it.
void allowReplacingOpenDatabases();

} // namespace fragscope
