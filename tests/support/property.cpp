#include "tests/support/property.h"

#include <random>

namespace fragscope::test {

std::uint64_t anyBetween(std::uint64_t least, std::uint64_t most) {
#ifdef _WIN32
    static std::mt19937_64 random(1);
    return std::uniform_int_distribution(least, most)(random);
#else
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::uint64_t>(least, most + 1));
#endif
}

} // namespace fragscope::test
