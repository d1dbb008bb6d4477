#include "app/demo/steps.h"

namespace fragscope::demo {

Block allocate(std::size_t size, Access access) {
    const Block block = tryAllocate(size, access);
    if (block.empty()) {
        throw std::runtime_error(sentence("the system refused ", size, " bytes"));
    }
    return block;
}

void touch(Block block, std::size_t stride) {
    for (std::size_t offset = 0; offset < block.size(); offset += stride) {
        block[offset] = std::byte{1};
    }
}

std::vector<Block> allocateUpTo(std::size_t count, std::size_t size, Access access) {
    std::vector<Block> blocks;
    blocks.reserve(count);
    while (blocks.size() < count) {
        const Block block = tryAllocate(size, access);
        if (block.empty()) {
            break;
        }
        blocks.push_back(block);
    }
    return blocks;
}

} // namespace fragscope::demo
