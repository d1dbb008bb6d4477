#include "engine/heap/runtimes.h"

#include "engine/base/text.h"
#include "engine/heap/hotspot/hotspot_reader.h"
#include "engine/heap/jemalloc/jemalloc_reader.h"
#include "engine/heap/python/python_reader.h"
#include "engine/model/naming.h"
#include "engine/symbols/export_table.h"

#include <map>

namespace fragscope {
namespace {

/// A module with either export holds the allocator. The start of a file's name serves where the exports cannot be
/// read, as on Windows, or in a dump from another machine.
struct Sign {
    AllocatorName name;
    std::array<std::string_view, 2> exports;
    std::array<std::string_view, 2> files;
    AllocatorReading (*read)(const HeapTarget&, const Module&) = nullptr;
};

constexpr std::array signs{
    Sign{AllocatorName::Pymalloc, {"PyObject_Malloc"}, {"libpython3.", "python3"}, python::read},
    Sign{AllocatorName::HotSpot, {"gHotSpotVMStructs"}, {"libjvm.so", "jvm.dll"}, hotspot::read},
    Sign{AllocatorName::Jemalloc, {"mallctl", "je_mallctl"}, {"libjemalloc"}, jemalloc::read},
    Sign{AllocatorName::V8, {"v8dbg_SmiTag", "_ZN2v87Isolate10GetCurrentEv"}, {"libnode.", "node.exe"}},
    Sign{AllocatorName::DotNet, {}, {"libcoreclr.so", "coreclr.dll"}},
    Sign{AllocatorName::Mimalloc, {"mi_malloc"}, {"libmimalloc", "mimalloc"}},
    Sign{AllocatorName::Tcmalloc, {"tc_malloc"}, {"libtcmalloc"}},
    Sign{AllocatorName::Musl, {"_dl_debug_addr"}, {"ld-musl-", "libc.musl-"}}};

/// An export outranks a file's name, and a library its launcher, which has the same name and less data.
using Rank = std::pair<bool, Bytes>;

std::optional<Rank> rankOf(const Sign& sign, const HeapTarget& target, const Module& module,
                           const ExportTable& exports) {
    const std::string_view file = fileName(target.capture.text(module.path), target.capture.process().os);
    if (std::ranges::any_of(sign.exports, [&](std::string_view name) { return !name.empty() && exports.find(name); })) {
        return Rank(true, module.range.size());
    }
    const auto startsTheName = [&](std::string_view start) {
        return !start.empty() && equalsIgnoringCase(file.substr(0, start.size()), start);
    };
    return std::ranges::any_of(sign.files, startsTheName) ? std::optional(Rank(false, module.range.size()))
                                                          : std::nullopt;
}

/// Go's linker puts a note among a program's headers, and from Go 1.18 on the version in a record in its data.
std::optional<std::string> goVersionIn(const HeapTarget& target, const Module& module) {
    using namespace std::string_view_literals;
    const std::string headers =
        target.memoryOrFiles().readWhilePresent({module.range.start, module.range.start + heapPageSize});
    if (headers.find("\4\0\0\0Go\0\0"sv) == std::string::npos) {
        return std::nullopt;
    }
    const Range data = RangeSet(target.dataOf(module)).hull();
    std::string bytes(std::min(data.size(), mebibyte), '\0');
    target.copy(data.start, bytes);
    const std::size_t record = bytes.find("\xff Go buildinf:");
    const std::string text = record == std::string::npos ? "" : bytes.substr(std::min(record + 33, bytes.size()), 16);
    return text.starts_with("go1") ? text.substr(2, text.find_first_not_of("0123456789.", 2) - 2) : "";
}

} // namespace

std::vector<AllocatorReading> readRuntimes(const HeapTarget& target) {
    const LayeredMemory memory = target.memoryOrFiles();
    std::map<const Sign*, std::pair<Rank, const Module*>> found;
    std::optional<std::string> goVersion;
    for (const Module& module : target.capture.modules()) {
        const ExportTable exports(memory, module.range);
        for (const Sign& sign : signs) {
            if (const auto rank = rankOf(sign, target, module, exports); rank && *rank > found[&sign].first) {
                found[&sign] = {*rank, &module};
            }
        }
        goVersion = goVersion ? goVersion : goVersionIn(target, module);
    }
    const bool canRead = target.wordSize() == 8 && !target.capture.traits().loadsPeImages;
    std::vector<AllocatorReading> readings;
    for (const auto& [sign, holder] : found) {
        if (sign->read == nullptr) {
            readings.push_back(recognisedOnly(sign->name, "", ""));
        } else {
            readings.push_back(canRead ? sign->read(target, *holder.second)
                                       : recognisedOnly(sign->name, "", "It is read only in a 64-bit Linux process."));
        }
    }
    const bool hasJemalloc =
        std::ranges::any_of(found, [](const auto& each) { return each.first->name == AllocatorName::Jemalloc; });
    if (auto hidden = canRead && !hasJemalloc ? jemalloc::readIfLinkedIn(target) : std::nullopt) {
        readings.push_back(std::move(*hidden));
    }
    if (goVersion) {
        readings.push_back(recognisedOnly(AllocatorName::Go, *goVersion, ""));
    }
    return readings;
}

} // namespace fragscope
