#include "engine/import/windows/blocks.h"

namespace fragscope {
namespace {

constexpr std::uint32_t pageReadOnly = 0x02;
constexpr std::uint32_t pageReadWrite = 0x04;
constexpr std::uint32_t pageWriteCopy = 0x08;
/// The PAGE_EXECUTE* flags are PAGE_NOACCESS and the three flags above, shifted left by four bits.
constexpr int executeShift = 4;
constexpr std::uint32_t pageGuard = 0x100;
constexpr std::uint32_t pageNoCache = 0x200;
constexpr std::uint32_t pageWriteCombine = 0x400;

} // namespace

std::optional<Protection> windowsProtection(std::uint32_t flags) {
    if (flags == 0) {
        return std::nullopt;
    }
    const std::uint32_t executable = flags >> executeShift & 0xf;
    const std::uint32_t access = (flags & 0xf) | executable;
    return Protection{.read = (access & (pageReadOnly | pageReadWrite | pageWriteCopy)) != 0,
                      .write = (access & (pageReadWrite | pageWriteCopy)) != 0,
                      .execute = executable != 0,
                      .copyOnWrite = (access & pageWriteCopy) != 0,
                      .guard = (flags & pageGuard) != 0,
                      .noCache = (flags & pageNoCache) != 0,
                      .writeCombine = (flags & pageWriteCombine) != 0};
}

Region windowsRegion(Range range, Address allocationBase, std::uint32_t allocationProtect, std::uint32_t state,
                     std::uint32_t protect, std::uint32_t type) {
    const bool committed = state == memCommit;
    Region region{.range = range,
                  .allocationBase = allocationBase,
                  // Windows leaves a reserved region's protection undefined.
                  .protection = committed ? windowsProtection(protect) : Protection{},
                  .allocationProtection = windowsProtection(allocationProtect),
                  .state = committed ? State::Committed : State::Reserved,
                  .kind = type == memImage ? Kind::Image : Kind::Private};
    if (type == memMapped) {
        region.kind = Kind::Mapped;
        region.shared = !region.allocationProtection.value_or(Protection{}).copyOnWrite;
    }
    if (region.protection.value_or(Protection{}).guard) {
        region.role = Role::Guard;
    }
    return region;
}

const Region* blockAt(WindowsBlocks blocks, Address address) {
    return itemAt(blocks, address, &Region::range);
}

Range allocationAt(WindowsBlocks blocks, Address address) {
    const Region* const block = blockAt(blocks, address);
    if (!block) {
        return {};
    }
    const auto elsewhere = [block](const Region& other) { return other.allocationBase != block->allocationBase; };
    const auto here = blocks.begin() + (block - blocks.data());
    return {std::find_if(std::make_reverse_iterator(here), blocks.rend(), elsewhere).base()->range.start,
            std::prev(std::find_if(here, blocks.end(), elsewhere))->range.end};
}

} // namespace fragscope
