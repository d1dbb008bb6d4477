#include "engine/analysis/names/name_sheet.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

constexpr Bytes webAssemblyPage = 64 * kibibyte;
/// Smaller executable blocks are as often hooks, trampolines, or a vDSO that the source does not name.
constexpr Bytes smallestCodeCache = 64 * kibibyte;

/// The blank regions from `first` on, with no gap between them.
RegionSpan blankStretchFrom(const NameSheet& sheet, std::size_t first) {
    RegionSpan span{first, first};
    while (sheet.isBlank(span.last)) {
        ++span.last;
    }
    return span;
}

bool hasJavaMachine(const NameSheet& sheet) {
    return sheet.hasModule({"libjvm.so", "jvm.dll"});
}

bool hasWebAssemblyEngine(const NameSheet& sheet) {
    return sheet.hasModule({"node", "libnode", "deno", "chrom", "electron", "msedge", "libxul", "xul.dll", "wasmtime",
                            "libwasmtime", "wasmer", "libwasmer"});
}

/// If a program asks for an executable stack, Linux makes its other stacks executable too, and on old kernels its data.
bool hasExecutableStack(const NameSheet& sheet) {
    for (std::size_t i = 0; i < sheet.size(); ++i) {
        if (sheet.isCode(i) && sheet[i].role == Role::Stack) {
            return true;
        }
    }
    return false;
}

} // namespace

void nameGoHeap(NameSheet& sheet) {
    // Where the runtime asks for its first arena, on arm64 and on the other 64-bit processors.
    constexpr Address arm64Hint = Address{0x40} << 32;
    const bool isX86 = sheet.capture().limits().ceiling == (Address{1} << 47) - 4 * kibibyte;
    for (const Address hint : {arm64Hint, Address{0xc0} << 32}) {
        const std::size_t first = sheet.capture().regionAt(hint);
        // Other programs pick round addresses too. Go commits its heap from the start, in steps of megabytes.
        const bool hasShape = sheet.isBlank(first) && sheet[first].state == State::Committed &&
                              (hint != arm64Hint || (!isX86 && sheet[first].range.size() % (2 * mebibyte) == 0));
        if (sheet[first].range.start == hint && hasShape) {
            sheet.nameAsOne(blankStretchFrom(sheet, first),
                            {Role::Heap, "Go heap",
                             fmt::format("It starts at {}, where Go's runtime puts its heap.", formatAddress(hint)),
                             LabelKind::GoHeap});
        }
    }
}

void nameJavaHeap(NameSheet& sheet) {
    if (sheet.capture().process().bits == 32 || !hasJavaMachine(sheet)) {
        return;
    }
    // So that references fit 32 bits, HotSpot ends a small heap at 4 GiB and a larger one at 32 GiB.
    for (const Address top : {4 * gibibyte, 32 * gibibyte}) {
        const std::size_t last = sheet.capture().regionAt(top - 1);
        const Name name{Role::Heap, "Java heap",
                        fmt::format("A JVM is loaded, and this reservation ends at {}, where HotSpot ends its heap.",
                                    formatSize(top)),
                        LabelKind::JavaHeap};
        // Archived objects are mapped into the heap from a file.
        for (std::size_t i = last;
             sheet[last].range.end == top && sheet[i].isUsed() && sheet[i].kind != Kind::Image && i > 0; --i) {
            if (sheet.isBlank(i)) {
                sheet.name(i, name);
            }
        }
    }
}

// An engine reserves all that a 32-bit index and offset can reach, so that it need not check bounds. Linux merges
// neighbouring reservations, so the one below the memory is included only if it has the size of a single guard.
void nameWebAssemblyMemories(NameSheet& sheet) {
    const bool hasEngine = hasWebAssemblyEngine(sheet);
    for (std::size_t i = 0; i < sheet.size(); ++i) {
        if (!sheet.isBlankData(i) || !sheet.isBlankReservation(i + 1) || sheet[i].range.size() % webAssemblyPage != 0) {
            continue;
        }
        const Bytes reach = sheet[i].range.size() + sheet[i + 1].range.size();
        const bool guardedBelow =
            i > 0 && sheet[i - 1].state == State::Reserved && sheet[i - 1].range.size() >= 2 * gibibyte;
        const bool isUsualSize = reach == 8 * gibibyte || reach == 10 * gibibyte;
        if (hasEngine ? reach >= 4 * gibibyte && reach < 11 * gibibyte : guardedBelow && isUsualSize) {
            const bool ownsGuard = guardedBelow && sheet.isBlank(i - 1) && sheet[i - 1].range.size() < 3 * gibibyte;
            sheet.nameAsOne(
                {ownsGuard ? i - 1 : i, i + 2},
                {.label = "WebAssembly memory",
                 .evidence = fmt::format("Whole 64 KiB pages at the start of a reservation of {}{}.", formatSize(reach),
                                         hasEngine ? ", in a process with a WebAssembly engine" : "")});
        }
    }
}

void nameJitCode(NameSheet& sheet) {
    const bool hasCompiler = hasJavaMachine(sheet) || hasWebAssemblyEngine(sheet) ||
                             sheet.hasModule({"luajit", "libluajit", "libllvm", "libpypy"});
    const bool dataIsExecutable = hasExecutableStack(sheet);
    const Name code{.label = "JIT code",
                    .evidence = hasCompiler ? "It is executable, no file is behind it, and a JIT compiler is loaded."
                                            : "It is executable and writable, and no file is behind it."};
    for (std::size_t i = 1; i + 1 < sheet.size(); ++i) {
        const Region& region = sheet[i];
        if (!sheet.isCode(i) || !sheet.isBlank(i) || region.range.size() < smallestCodeCache) {
            continue;
        }
        const Region& below = sheet[i - 1];
        const bool followsImage = below.kind == Kind::Image;
        // Some programs copy a part of their own code onto huge pages.
        const bool isInsideImage = followsImage && sheet[i + 1].owner == below.owner;
        const bool mayBeBss = followsImage && below.protection.value_or(Protection{}).write && !hasCompiler;
        const bool isWritable = region.protection.value_or(Protection{}).write;
        // A read-only region may be a file that the source does not name.
        if (!isInsideImage && (isWritable ? !dataIsExecutable && !mayBeBss : hasCompiler)) {
            sheet.name(i, code);
        }
    }
}

} // namespace fragscope
