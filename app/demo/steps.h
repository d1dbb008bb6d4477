#pragma once

#include "app/demo/shapes.h"
#include "app/demo/system.h"

#include <memory>
#include <sstream>

/// Building blocks for the shapes.
namespace fragscope::demo {

constexpr std::size_t kibibyte = 1 << 10;
constexpr std::size_t mebibyte = 1 << 20;
using Blocks = std::shared_ptr<std::vector<Block>>;

template <typename... Parts>
std::string sentence(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

/// Throws if the system refuses.
Block allocate(std::size_t size, Access access);
/// Writes one byte in each `stride`, by default a page.
void touch(Block block, std::size_t stride = pageSize());

/// Allocates `count` blocks, or fewer if the address space fills up.
std::vector<Block> allocateUpTo(std::size_t count, std::size_t size, Access access);

} // namespace fragscope::demo
