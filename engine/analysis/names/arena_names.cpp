#include "engine/analysis/names/name_sheet.h"
#include "engine/base/units.h"
#include "engine/model/heap.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

/// A statically linked program has no C library module, so glibc is ruled out only if another C library is loaded.
bool mayUseGlibc(const NameSheet& sheet) {
    return sheet.capture().traits().mayRunGlibc &&
           (sheet.hasModule({"libc.so.6", "libc-2."}) || !sheet.hasModule({"libc.so", "libc.musl", "ld-musl"}));
}

Bytes heapSizeIn(const NameSheet& sheet) {
    return sheet.capture().limits().ceiling > 4 * gibibyte ? 64 * mebibyte : mebibyte;
}

} // namespace

// Where the heap was read, the regions that its arenas fill are no guess. A core does not even name the main heap.
void nameReadHeaps(NameSheet& sheet) {
    const HeapPtr heap = sheet.capture().heap();
    if (!heap) {
        return;
    }
    for (const HeapSpan& span : heap->spans) {
        const ArenaRole role = heap->arenas[span.arena].role;
        const RegionSpan regions = role == ArenaRole::Direct ? RegionSpan() : sheet.capture().regionsIn(span.range);
        for (std::size_t i = regions.first; i < regions.last; ++i) {
            const Range range = sheet[i].range;
            if (!sheet.isBlankData(i)) {
                continue;
            }
            if (role == ArenaRole::Main && span.range.intersection(range).size() > range.size() / 2) {
                sheet.name(i, {Role::Heap, "main heap"});
            } else if (role == ArenaRole::Thread && span.range.start == range.start) {
                const bool hasTail = sheet.isBlankReservation(i + 1) && sheet[i + 1].range.end % mebibyte == 0 &&
                                     sheet[i + 1].range.end <= alignUp(range.end, heapSizeIn(sheet));
                sheet.nameAsOne({i, i + (hasTail ? 2 : 1)}, {Role::Heap, "glibc arena", {}, LabelKind::Arena});
            }
        }
    }
}

// The heaps of glibc's thread arenas have a fixed size and are aligned to it. Each becomes writable from its start as
// it grows. A full heap has no reserved tail, and merges with the one above it.
void nameArenas(NameSheet& sheet) {
    if (!mayUseGlibc(sheet)) {
        return;
    }
    const Bytes heapSize = heapSizeIn(sheet);
    const Name name{Role::Heap, "glibc arena",
                    fmt::format("It is aligned to {0}, and writable from its start with the rest of {0} reserved.",
                                formatSize(heapSize)),
                    LabelKind::Arena};
    std::vector<std::size_t> starts;
    for (std::size_t i = 0; i < sheet.size(); ++i) {
        if (sheet.isBlankData(i) && sheet.isBlankReservation(i + 1) && sheet[i].range.start % heapSize == 0 &&
            sheet[i + 1].range.end == alignUp(sheet[i].range.end, heapSize)) {
            starts.push_back(i);
        }
    }
    // glibc 2.36's arenas are charged only where overcommit is strict, which tells them from look-alikes. Those of 2.41
    // always are. Where all are charged, it takes a second thread or a second arena to believe in them.
    const Capture& capture = sheet.capture();
    const auto isCharged = [&](std::size_t i) {
        return capture.counter(i, Counter::Charged) > 0 && capture.limits().commit == unlimited;
    };
    if (!std::ranges::all_of(starts, isCharged) || (starts.size() == 1 && capture.info().usage.threadCount == 1U)) {
        std::erase_if(starts, isCharged);
    }
    for (const std::size_t i : starts) {
        sheet.nameAsOne({i, i + 2}, name);
    }
}

} // namespace fragscope
