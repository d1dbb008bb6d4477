#include "engine/os/large_arrays.h"

namespace fragscope {

// Large pages take a privilege.
void expectToFill(void* /*start*/, std::size_t /*size*/) {}

} // namespace fragscope
