#pragma once

#include "engine/model/heap.h"
#include "engine/report/table/table.h"

namespace fragscope {

// The tables of any heap, read or traced. A row has ranges only as far as the heap has single blocks.

/// The figures of HeapSums, for a report's top level.
std::vector<Field> heapSumFields(const Heap& heap);

Table allocatorTable(const HeapPtr& heap);
/// Blocks that are mapped directly belong to no arena. The allocator's row has their size.
Table arenaTable(const HeapPtr& heap);

enum class KindOrder : std::uint8_t { ByUse, ByPinning };
Table kindTable(const HeapPtr& heap, KindOrder order = KindOrder::ByUse);
Table leakTable(const HeapPtr& heap);

Table liveSizeTable(const Heap& heap);
Table holeSizeTable(const Heap& heap);
Table pinningBlockTable(const HeapPtr& heap);
Table breakTable(const Heap& heap);
/// The heap must have its single blocks. With `onlyLeaked`, the other live blocks are left out.
Table liveBlockTable(const HeapPtr& heap, bool onlyLeaked);

} // namespace fragscope
