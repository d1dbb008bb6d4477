#pragma once

#include "engine/model/block_table.h"
#include "engine/model/capture.h"
#include "engine/model/size_class.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace fragscope {

/// Whether the blocks were read from memory, or follow from the calls in a trace.
enum class HeapBasis : std::uint8_t { Read, Trace };
enum class AllocatorName : std::uint8_t {
    Glibc,
    NtHeap,
    SegmentHeap,
    Pymalloc,
    HotSpot,
    Jemalloc,
    Go,
    V8,
    DotNet,
    Mimalloc,
    Tcmalloc,
    Musl,
    Unknown
};
/// How far a reader sees into an allocator. Nothing is known of a Recognised one except that it is there.
enum class HeapDepth : std::uint8_t { Recognised, Totals, Blocks };
/// Direct stands for all the blocks that glibc maps one by one, which belong to no arena.
enum class ArenaRole : std::uint8_t { Main, Thread, Direct, Heap, JavaHeap, Metaspace, CodeCache };
/// What is in a page. InUse pages may hold free bytes too. Returnable and Pinned pages are wholly free.
enum class PageUse : std::uint8_t { InUse, Returnable, Pinned, Unread };
/// What a kind's name was taken from: only the block's size, printable contents, a C++ class or a Python type.
enum class KindBasis : std::uint8_t { Size, Text, Class, Type };
/// Where a heap stops making sense: in the chain of block headers, or in one of the allocator's lists.
enum class BreakPlace : std::uint8_t { Chain, List };

template <>
inline constexpr std::array<const char*, 2> enumNames<HeapBasis>{"read", "trace"};
template <>
inline constexpr std::array<const char*, 13> enumNames<AllocatorName>{
    "glibc", "nt-heap", "segment-heap", "pymalloc", "hotspot", "jemalloc", "go",
    "v8",    "dotnet",  "mimalloc",     "tcmalloc", "musl",    "unknown"};
template <>
inline constexpr std::array<const char*, 3> enumNames<HeapDepth>{"recognised", "totals", "blocks"};
template <>
inline constexpr std::array<const char*, 7> enumNames<ArenaRole>{"main",      "thread",    "direct",    "heap",
                                                                 "java-heap", "metaspace", "code-cache"};
template <>
inline constexpr std::array<const char*, 4> enumNames<KindBasis>{"size", "text", "class", "type"};
template <>
inline constexpr std::array<const char*, 2> enumNames<BreakPlace>{"chain", "list"};

/// docs/glossary.md defines these terms.
struct HeapSums {
    Bytes held = 0;
    Bytes live = 0;
    Bytes unread = 0;
    /// The part of free() that is in thread caches.
    Bytes cached = 0;
    std::uint64_t blockCount = 0;
    std::optional<Bytes> resident = 0;
    std::optional<Bytes> returnable = 0;
    std::optional<Bytes> pinned = 0;

    Bytes free() const { return held - live - unread; }
    /// The free bytes that take up RAM.
    std::optional<Bytes> freeInRam() const;
    /// Whether anything is known of how the held bytes divide.
    bool knowsUse() const { return held == 0 || unread < held; }
    void add(const HeapSums& other);

    friend bool operator==(const HeapSums&, const HeapSums&) = default;
};

struct Allocator {
    AllocatorName name = AllocatorName::Unknown;
    /// Empty if it is not known.
    std::string version;
    HeapDepth depth = HeapDepth::Blocks;
    /// The distance from the start of a block to the pointer that the program has.
    Bytes headerSize = 0;
    /// A sentence on why the reader saw less than it usually does, if it did.
    std::string reason;

    friend bool operator==(const Allocator&, const Allocator&) = default;
};

/// An arena whose addresses are not known has no spans, and no resident or pinned size.
struct Arena {
    /// An index into Heap::allocators.
    std::size_t allocator = 0;
    ArenaRole role = ArenaRole::Heap;
    Address start = 0;
    HeapSums sums;

    friend bool operator==(const Arena&, const Arena&) = default;
};

/// Addresses that an arena holds.
struct HeapSpan {
    Range range;
    /// An index into Heap::arenas.
    std::size_t arena = 0;

    friend bool operator==(const HeapSpan&, const HeapSpan&) = default;
};

/// Heaps are described in pages of this size, whatever the system's own.
constexpr Bytes heapPageSize = 4 * kibibyte;

/// Consecutive pages that are alike.
struct HeapRun {
    Address start = 0;
    std::uint32_t pageCount = 0;
    /// The bytes in use in each page.
    std::uint16_t live = 0;
    PageUse use = PageUse::InUse;

    Range range() const { return {start, start + pageCount * heapPageSize}; }
    friend bool operator==(const HeapRun&, const HeapRun&) = default;
};

struct BlockSums {
    std::uint64_t count = 0;
    Bytes live = 0;
    /// The free bytes that these blocks keep in RAM by sharing pages with them.
    Bytes pinned = 0;

    friend bool operator==(const BlockSums&, const BlockSums&) = default;
};

struct BlockKind {
    KindBasis basis = KindBasis::Size;
    /// Only a Class or a Type has one. nameOf() gives every kind a name.
    std::string className;
    /// For a Size, the least size and the limit of the class.
    Range sizes;
    BlockSums all;
    /// The part of `all` that nothing points to.
    BlockSums leaked;
    /// An index into Heap::allocators.
    std::size_t allocator = 0;

    friend bool operator==(const BlockKind&, const BlockKind&) = default;
};

/// "game::Level", "Text", "48 B blocks" or "2 KiB to 2.50 KiB blocks".
std::string nameOf(const BlockKind& kind);

struct PinningBlock {
    Range range;
    KindId kind = 0;
    Bytes pinned = 0;

    friend bool operator==(const PinningBlock&, const PinningBlock&) = default;
};

struct HeapBreak {
    Address address = 0;
    BreakPlace place = BreakPlace::Chain;

    friend auto operator<=>(const HeapBreak&, const HeapBreak&) = default;
};

/// What a search for leaks could not see.
struct LeakSearch {
    bool knowsRegisters = false;
    /// Memory that may hold pointers, and was swapped out or not in the dump.
    Bytes unreadRoots = 0;

    friend bool operator==(const LeakSearch&, const LeakSearch&) = default;
};

/// What the allocators of a process hold. It is the same for every allocator, and for a trace.
struct Heap {
    HeapBasis basis = HeapBasis::Read;
    /// Empty if no known allocator was found.
    std::vector<Allocator> allocators;
    std::vector<Arena> arenas;
    /// In address order. They do not overlap.
    std::vector<HeapSpan> spans;
    /// In address order. A page of a span that is in no run is free and takes no RAM.
    std::vector<HeapRun> runs;
    /// In no order. A kind may have no blocks.
    std::vector<BlockKind> kinds;
    std::vector<SizeClass> liveSizes = heapSizeClasses();
    std::vector<SizeClass> holeSizes = heapSizeClasses();
    /// The blocks that pin the most, in falling order.
    std::vector<PinningBlock> pins;
    std::vector<HeapBreak> breaks;
    /// Set if leaks were looked for.
    std::optional<LeakSearch> leaks;
    /// The returnable and pinned bytes are estimates, since residency or the allocator's own state was not known.
    bool isEstimate = false;
    /// The process changed its heap while it was being read.
    bool wasBusy = false;
    /// How far apart the passes over a busy process were on the bytes in use.
    Bytes spread = 0;
    /// Null for a heap that was loaded from a capture file, which keeps no single blocks.
    std::shared_ptr<const BlockTable> blocks;

    /// Whether there are any figures.
    bool isRead() const;
    /// The resident, returnable and pinned bytes are those of the arenas that have such figures, if any has.
    HeapSums sums() const;
    HeapSums sumsOf(std::size_t allocator) const;
    /// Null if the process does not have it.
    const Allocator* allocatorNamed(AllocatorName name) const;
    const Allocator& allocatorOf(const HeapSpan& span) const { return allocators[arenas[span.arena].allocator]; }
    BlockSums leaked() const;
    /// Whether the search for leaks saw all the memory that could hold a pointer, and all of the heap.
    bool leaksAreSure() const;
    const HeapSpan* spanAt(Address address) const;
    const HeapRun* runAt(Address address) const;
    std::vector<Range> rangesOf(std::size_t arena) const;

    friend bool operator==(const Heap&, const Heap&) = default;
};

/// The bytes of a hole that share a page with the block below it, and with the block above it.
struct PinnedEnds {
    Bytes below = 0;
    Bytes above = 0;
};

/// A hole that lies inside one page counts half for each neighbour.
constexpr PinnedEnds pinnedEndsOf(Range hole) {
    const Bytes size = hole.end - hole.start;
    const Bytes toNextPage = (0 - hole.start) % heapPageSize;
    return toNextPage > size ? PinnedEnds{size / 2, size - size / 2} : PinnedEnds{toNextPage, hole.end % heapPageSize};
}

/// Python gives an arena back whole or not at all, so there the neighbours of a hole pin all of it that is in RAM.
constexpr bool pinsWholeHoles(AllocatorName name) {
    return name == AllocatorName::Pymalloc;
}

constexpr PinnedEnds sharesOfWholeHole(Range hole, Range span, Bytes resident) {
    if (hole.start == span.start || hole.end == span.end) {
        return {hole.start == span.start ? 0 : resident, hole.end == span.end ? 0 : resident};
    }
    return {resident / 2, resident - resident / 2};
}

} // namespace fragscope
