#pragma once

#include "engine/heap/leaks.h"
#include "engine/heap/tally.h"

namespace fragscope {

/// What the reader of one allocator hands to the code that all allocators share.
struct AllocatorReading {
    /// Its one allocator, and its arenas, spans, kinds and breaks. Only an arena without spans has its sums.
    Heap heap;
    BlockTable blocks;
    PointerRules pointers;
    /// Unset if the allocator has no release call.
    ReturnRule returns;
};

// Reasons that several readers give.
constexpr const char* stateIsMissing = "Its state is swapped out or not in the dump.";
constexpr const char* layoutIsUnknown = "Its state has no layout that fragscope knows.";

AllocatorReading recognisedOnly(AllocatorName name, std::string version, std::string reason);

/// The sums of an arena whose addresses are not known.
HeapSums unplacedSums(Bytes held, Bytes live);

/// One reading that has all the allocators, in the same order. Memory that two of them claim stays the earlier one's.
AllocatorReading merged(std::vector<AllocatorReading> readings);

/// Adds spans and blocks to a reading, in address order. It cuts off what is out of order, so any input is safe.
class SpanWriter {
public:
    explicit SpanWriter(AllocatorReading& reading) : reading_(reading) {}

    /// Returns false, and adds nothing, if the span does not lie above the last.
    bool open(Range span, std::size_t arena);
    /// What lies between this block and the last is free.
    void add(Range block, BlockState state, KindId kind = 0);
    /// The rest of the span is free. Call it before the next open(), and at the end.
    void close() { add({end_, end_}, BlockState::Free); }

private:
    struct RecentShape {
        Bytes size = 0;
        KindId kind = 0;
        BlockTable::ShapeId id = BlockTable::rare;
    };

    void append(Bytes size, BlockState state, KindId kind);

    AllocatorReading& reading_;
    Address end_ = 0;
    /// Saves most searches of the table's own map.
    std::array<RecentShape, 1024> recent_{};
};

} // namespace fragscope
