#include "engine/analysis/names/name_sheet.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

/// A static program has no module to tell by, so only another C library rules glibc out.
bool mayUseGlibc(const NameSheet& sheet) {
    return sheet.capture().traits().mayRunGlibc &&
           (sheet.hasModule({"libc.so.6", "libc-2."}) || !sheet.hasModule({"libc.so", "libc.musl", "ld-musl"}));
}

} // namespace

// glibc gives each thread arena heaps of one size, aligned to that size, and makes the start writable as it grows.
// A full heap has no reserved tail, and merges with the one above it.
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
