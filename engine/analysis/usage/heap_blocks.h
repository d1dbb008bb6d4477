#pragma once

#include "engine/model/heap.h"

#include <functional>

namespace fragscope {

// These go through a heap's single blocks, and find nothing in a heap that has none.

/// Where the blocks that pass the test are. If they are very many, those that share a page are given as one range.
std::vector<Range> blocksWhere(const Heap& heap, const std::function<bool(const Block&)>& test);

/// The same for the holes from `least` bytes up to, and not including, `limit`.
std::vector<Range> holesOfSize(const Heap& heap, Bytes least, Bytes limit);

/// The free bytes that share a page with this block and are counted for it.
Bytes pinnedBy(const Heap& heap, Range block);

/// The part of the pages in `range` that has this use.
Bytes pagesWithUse(const Heap& heap, Range range, PageUse use);

} // namespace fragscope
