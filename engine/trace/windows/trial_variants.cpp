#include "engine/trace/trial_variants.h"

namespace fragscope {

// On Windows, a program can use another allocator only if it was linked with it.
std::vector<TrialVariant> variantsFor(const Launch& /*launch*/) {
    return {{"low-frag", hook::option::lowFrag}};
}

} // namespace fragscope
