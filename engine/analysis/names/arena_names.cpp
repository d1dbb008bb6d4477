#include "engine/analysis/names/name_sheet.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

/// A statically linked program has no C library module, so glibc is ruled out only if another C library is loaded.
bool mayUseGlibc(const NameSheet& sheet) {
    return sheet.capture().traits().mayRunGlibc &&
           (sheet.hasModule({"libc.so.6", "libc-2."}) || !sheet.hasModule({"libc.so", "libc.musl", "ld-musl"}));
}

} // namespace

// The heaps of glibc's thread arenas have a fixed size and are aligned to it. Each becomes writable from its start as
// it grows. A full heap has no reserved tail, and merges with the one above it.
void nameArenas(NameSheet& sheet) {
    if (!mayUseGlibc(sheet)) {
        return;
    }
    const Bytes heapSize = sheet.capture().limits().ceiling > 4 * gibibyte ? 64 * mebibyte : mebibyte;
    const Name name{Role::Heap, "glibc arena",
                    fmt::format("It is aligned to {0}, and writable from its start with the rest of {0} reserved.",
                                formatSize(heapSize)),
                    LabelKind::Arena};
    for (std::size_t i = 0; i < sheet.size(); ++i) {
        const Range data = sheet[i].range;
        // Arenas are mapped with MAP_NORESERVE, so they are charged only where overcommit is strict.
        const bool isCharged =
            sheet.capture().counter(i, Counter::Charged) > 0 && sheet.capture().limits().commit == unlimited;
        if (data.start % heapSize == 0 && !isCharged && sheet.isBlankData(i) && sheet.isBlankReservation(i + 1) &&
            sheet[i + 1].range.end == alignUp(data.end, heapSize)) {
            sheet.nameAsOne({i, i + 2}, name);
        }
    }
}

} // namespace fragscope
