#include "engine/trace/linux/join.h"

namespace fragscope {

Result<void> loadHook(const Capture& running, const ProcDir& /*folder*/, const Joinable& /*target*/, int /*ringId*/) {
    return failToJoin(running, Cause::BadInput, "a running process can be joined only on x86-64");
}

} // namespace fragscope
