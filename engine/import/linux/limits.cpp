#include "engine/import/linux/limits.h"

#include <array>

namespace fragscope {
namespace {

constexpr Address power(int bits) {
    return Address{1} << bits;
}

/// The kernel uses one random offset to lower the start of the downward search and to raise that of the upward one. The
/// offset can be recovered only if the stack limit was so large that the kernel clamped it to 5/6 of the space.
Bytes randomOffset(const Limits& limits, Address downwardStart) {
    const Bytes largestStackRoom = limits.ceiling / 6 * 5;
    const Address unshifted = alignUp(limits.ceiling - largestStackRoom, limits.pageSize);
    return downwardStart < unshifted ? unshifted - downwardStart : 0;
}

} // namespace

Address linuxCeiling(Processor processor, Address highestUsed, Bytes pageSize) {
    const std::vector<Address> ceilings =
        processor == Processor::X86
            ? std::vector<Address>{0xc0000000, 0xffffe000, power(47) - pageSize, power(56) - pageSize}
            : std::vector<Address>{0xbf000000, 0xc0000000, end32Bit - pageSize, end32Bit,  power(38), power(39),
                                   power(42),  power(46),  power(47),           power(48), power(52), power(56)};
    const auto found = std::ranges::lower_bound(ceilings, highestUsed);
    return found == ceilings.end() ? highestCeiling : *found;
}

std::vector<Range> linuxSearchWindows(const Limits& limits, Range firstMapping, bool bottomUp) {
    if (bottomUp) {
        return {{firstMapping.start, limits.ceiling}};
    }
    const Address upwardStart = alignUp(limits.ceiling / 3, limits.pageSize) + randomOffset(limits, firstMapping.end);
    return {{limits.floor, firstMapping.end}, {upwardStart, limits.ceiling}};
}

} // namespace fragscope
