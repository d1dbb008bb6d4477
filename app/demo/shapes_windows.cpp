#include "app/demo/steps.h"

namespace fragscope::demo {
namespace {

std::vector<Step> granularityWaste(std::size_t count) {
    return {[count] {
        const std::size_t made = allocateUpTo(count, pageSize(), Access::ReadWrite).size();
        return sentence("Made ", made, " separate allocations of one page each.");
    }};
}

std::vector<Step> notLargeAddressAware(std::size_t count) {
    return {[count] {
        const std::size_t made = allocateUpTo(count, 16 * mebibyte, Access::None).size();
        return sentence("Reserved ", made, " blocks of 16 MiB. Only fragscope-demo32-small is held to 2 GiB.");
    }};
}

} // namespace

std::vector<Shape> shapesOfThisSystem() {
    return {{"granularity-waste", "Call VirtualAlloc for one page, COUNT times", 20000, granularityWaste},
            {"not-large-address-aware", "Reserve up to COUNT blocks of 16 MiB", 112, notLargeAddressAware}};
}

} // namespace fragscope::demo
