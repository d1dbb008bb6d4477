#include "engine/trace/hook/linux/glibc_heap.h"

#include "engine/trace/hook/events.h"
#include "engine/trace/hook/linux/originals.h"
#include "engine/trace/hook/stacks.h"

#include <fragscope/hook.h>

#include <algorithm>

// musl has neither.
extern "C" [[gnu::weak]] void* __curbrk; // NOLINT(readability-identifier-naming): glibc's name for the break
#pragma weak mallopt

namespace fragscope::hook {
namespace {

/// glibc's header of a heap block: the two words before it.
struct Chunk {
    static constexpr std::size_t isMapped = 2;
    static constexpr std::size_t isInThreadArena = 4;
    static constexpr std::size_t flagBits = 7;

    /// For a chunk with its own mapping: how far into that mapping the chunk starts.
    std::size_t offset;
    std::size_t sizeAndFlags;

    Word mappingStart() const { return toWord(this) - offset; }
    Word mappingSize() const { return offset + (sizeAndFlags & ~flagBits); }
};

/// A thread arena is made of heaps of this size, each aligned to it.
constexpr Word arenaSize = Word{sizeof(void*) == 8 ? 64 : 1} << 20;

constinit bool isGlibc = false;
constinit std::atomic<void*> knownBreak = nullptr;
constinit thread_local Word lastArena = 0;

const Chunk& chunkOf(const void* block) {
    return *(static_cast<const Chunk*>(block) - 1);
}

void noteArena(Call call, Word arena, Caller from) {
    // This key leaves out keyOf()'s generation, since unloading a module does not make an arena new.
    if (const Word key = arena / arenaSize * 0x100000001 * 2; !wasSent(key)) {
        noteMappingFound(call, arena, arenaSize, from);
        markSent(key);
    }
    lastArena = arena;
}

} // namespace

void detectGlibc() {
    isGlibc = isInGlibc(reinterpret_cast<void*>(original.malloc));
    knownBreak = original.sbrk(0);
}

void noteMappingBehind(Call call, const void* block, Caller from) {
    if (!isGlibc) {
        return;
    }
    const Chunk& chunk = chunkOf(block);
    if ((chunk.sizeAndFlags & Chunk::isMapped) != 0) {
        noteMapping(Action::Map, call, chunk.mappingStart(), chunk.mappingSize(), from);
    } else if ((chunk.sizeAndFlags & Chunk::isInThreadArena) == 0) {
        noteBreak(call, from);
    } else if (const Word arena = toWord(block) & ~(arenaSize - 1); arena != lastArena) {
        noteArena(call, arena, from);
    }
}

bool noteUnmappingBehind(Call call, const void* block, Caller from) {
    if (!isGlibc || (chunkOf(block).sizeAndFlags & Chunk::isMapped) == 0) {
        return false;
    }
    noteMapping(Action::Unmap, call, chunkOf(block).mappingStart(), chunkOf(block).mappingSize(), from);
    return true;
}

void noteBreak(Call call, Caller from) {
    if (&__curbrk == nullptr) {
        return;
    }
    void* now = std::atomic_ref(__curbrk).load(std::memory_order_relaxed);
    void* known = knownBreak.load(std::memory_order_relaxed);
    // free() cannot have raised the break, so the thread that did raise it is left to report it.
    if (now == known || (now > known && call == Call::Free) || !knownBreak.compare_exchange_strong(known, now)) {
        return;
    }
    const auto [low, high] = std::minmax(now, known);
    noteMapping(now > known ? Action::Map : Action::Unmap, call, toWord(low), toWord(high) - toWord(low), from);
}

HeapMode setLowFrag(bool on) {
    static constinit std::atomic<bool> isFixed = false;
    roundsRequests = on;
    if (on && isGlibc && !isFixed.exchange(true)) {
        // By default, glibc raises both thresholds whenever a large block is freed, and then keeps large blocks among
        // the small ones. Also, each arena reserves its own address space, and blocks in fast bins never merge.
        constexpr int threshold = 128 << 10;
        ::mallopt(M_MMAP_THRESHOLD, threshold);
        ::mallopt(M_TRIM_THRESHOLD, threshold);
        ::mallopt(M_ARENA_MAX, 2);
        ::mallopt(M_MXFAST, 0);
    }
    const HeapMode glibcMode = isFixed ? HeapMode::GlibcFixed : HeapMode::Glibc;
    const HeapMode mode = isGlibc ? glibcMode : HeapMode::OtherAllocator;
    noteHeapMode(nullptr, mode, on);
    return mode;
}

} // namespace fragscope::hook

const char* fragscope_set_low_frag(void* heap, int on) {
    using namespace fragscope;
    hook::ensureReady();
    return heap == nullptr ? enumNames<HeapMode>[indexOf(hook::setLowFrag(on != 0))] : nullptr;
}
