#include "engine/base/compiler.h"
#include "tests/support/property.h"

namespace fragscope::test {
namespace {

RC_GTEST_PROP(DivideProduct, ByBitsIsTheSameAsWithWideNumbers, ()) {
    const auto any = [] { return anyBetween(1, ~std::uint64_t{0} >> anyBetween(0, 63)); };
    const std::uint64_t divisor = any();
    const std::uint64_t a = any();
    // The quotient then fits 64 bits.
    const std::uint64_t b = anyBetween(0, divisor);
    const Division slow = divideProductByBits(a, b, divisor);
    RC_ASSERT(slow.quotient == divideProduct(a, b, divisor).quotient);
    RC_ASSERT(slow.remainder == divideProduct(a, b, divisor).remainder);
}

} // namespace
} // namespace fragscope::test
