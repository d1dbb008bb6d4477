#include "engine/analysis/names/name_sheet.h"
#include "engine/analysis/usage/allocator_words.h"

namespace fragscope {
namespace {

constexpr Bytes v8PageSize = 256 * kibibyte;
constexpr Bytes goArenaSize = 64 * mebibyte;
/// .NET reserves a few times the machine's RAM for its heap's regions.
constexpr Bytes leastDotNetReservation = 8 * gibibyte;
/// mimalloc asks for its memory at a random place in here.
constexpr Range mimallocHints{2048 * gibibyte, 30 * (1024 * gibibyte)};

/// The arena that holds most of the region, for an allocator other than glibc.
const Arena* arenaFilling(const Heap& heap, Range region) {
    Bytes held = 0;
    const Arena* found = nullptr;
    for (const HeapSpan& span : overlapping<HeapSpan>(heap.spans, region, &HeapSpan::range)) {
        if (heap.allocatorOf(span).name != AllocatorName::Glibc) {
            held += span.range.intersection(region).size();
            found = &heap.arenas[span.arena];
        }
    }
    // What jemalloc has purged stays mapped, in among what it holds.
    const bool isJemalloc = found != nullptr && heap.allocators[found->allocator].name == AllocatorName::Jemalloc;
    return held > region.size() / (isJemalloc ? 10 : 2) ? found : nullptr;
}

bool isInNoHeap(const NameSheet& sheet, const Heap& heap, std::size_t i) {
    return overlapping<HeapSpan>(heap.spans, sheet[i].range, &HeapSpan::range).empty();
}

/// What a blank region looks like, given the allocators that were recognised.
std::optional<Name> guessFor(const NameSheet& sheet, const Heap& heap, std::size_t i) {
    const Range range = sheet[i].range;
    if (heap.allocatorNamed(AllocatorName::Mimalloc) != nullptr && mimallocHints.contains(range)) {
        return Name{Role::Heap, "mimalloc heap", "mimalloc is loaded, and this lies where it asks for its memory."};
    }
    if (heap.allocatorNamed(AllocatorName::V8) != nullptr && sheet.isBlankData(i) && range.start % v8PageSize == 0 &&
        range.size() >= v8PageSize) {
        return Name{Role::Heap, "V8 heap", "V8 is loaded, and this is aligned to 256 KiB, as its pages are."};
    }
    // A thread arena of glibc has the same shape, and has been named by now.
    if (heap.allocatorNamed(AllocatorName::Go) != nullptr && sheet.isBlankData(i) &&
        range.start % (4 * mebibyte) == 0 && range.size() % (4 * mebibyte) == 0 && sheet.isBlankReservation(i + 1) &&
        sheet[i + 1].range.end % goArenaSize == 0) {
        return Name{Role::Heap, "Go heap",
                    "This is a Go program, whose heap grows in steps of 4 MiB through arenas of 64 MiB.",
                    LabelKind::GoHeap};
    }
    if (heap.allocators.size() == 1 && heap.allocatorNamed(AllocatorName::Musl) != nullptr && sheet.isBlankData(i)) {
        return Name{Role::Heap, "musl heap", "musl's malloc, the only allocator here, maps memory like this."};
    }
    return std::nullopt;
}

void nameDotNetHeap(NameSheet& sheet) {
    for (std::size_t last = 0; last < sheet.size(); ++last) {
        if (!sheet.isBlankReservation(last) || sheet[last].range.size() < leastDotNetReservation) {
            continue;
        }
        // Regions of the heap are committed from the bottom of the reservation, each from a multiple of 4 MiB.
        for (std::size_t i = last;
             i > 0 && sheet.isBlank(i) && sheet[last].range.end - sheet[i].range.start <= 1024 * gibibyte; --i) {
            if (sheet.isBlankData(i) && sheet[i].range.start % (4 * mebibyte) == 0) {
                sheet.name(i, {Role::Heap, ".NET heap",
                               ".NET is loaded, and this is a region at the bottom of its large reservation."});
            }
        }
    }
}

} // namespace

void nameOtherHeaps(NameSheet& sheet) {
    const HeapPtr heap = sheet.capture().heap();
    for (std::size_t i = 0; heap && i < sheet.size(); ++i) {
        if (const Arena* const arena = sheet.isBlank(i) ? arenaFilling(*heap, sheet[i].range) : nullptr) {
            sheet.name(i, {arena->role == ArenaRole::CodeCache ? Role::None : Role::Heap,
                           std::string(titleOf(*heap, *arena)),
                           {},
                           arena->role == ArenaRole::JavaHeap ? LabelKind::JavaHeap : LabelKind::Plain});
        }
    }
}

void nameRecognisedHeaps(NameSheet& sheet) {
    const HeapPtr heap = sheet.capture().heap();
    if (!heap) {
        return;
    }
    for (std::size_t i = 0; i < sheet.size(); ++i) {
        if (!sheet.isUnlabelled(i) || !isInNoHeap(sheet, *heap, i)) {
            continue;
        }
        if (const auto name = sheet.isBlank(i) ? guessFor(sheet, *heap, i) : std::nullopt) {
            sheet.name(i, *name);
        } else if (sheet[i].role == Role::Heap && heap->allocatorNamed(AllocatorName::Tcmalloc) != nullptr) {
            sheet.name(i, {Role::Heap, "tcmalloc heap",
                           "tcmalloc is loaded, and it takes its memory by moving the program's break."});
        }
    }
    if (heap->allocatorNamed(AllocatorName::DotNet) != nullptr) {
        nameDotNetHeap(sheet);
    }
}

} // namespace fragscope
