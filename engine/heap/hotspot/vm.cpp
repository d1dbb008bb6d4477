#include "engine/heap/hotspot/vm.h"

#include "engine/base/byte_view.h"
#include "engine/heap/allocator_reading.h"

#include <fmt/format.h>

namespace fragscope::hotspot {
namespace {

/// No table of a real JVM has a fifth as many rows.
constexpr std::uint64_t mostRows = 10'000;
constexpr Bytes longestName = 128;
constexpr Bytes largestCounterArea = 2 * mebibyte;

} // namespace

Vm::Vm(const HeapTarget& target, const Module& module)
    : target_(target), memory_(target.memoryOrFiles()), exports_(memory_, module.range) {
    readFields();
    require(
        !fields_.empty(),
        "The JVM's table of its own layout cannot be read. For a dump, that takes the very libjvm.so on this machine.");
    readFlags();
}

void Vm::require(bool holds, std::string_view otherwise) {
    if (!holds && trouble_.empty()) {
        trouble_ = otherwise;
    }
}

// One that is zero may lie in a page that was never touched.
std::uint64_t Vm::exported(std::string_view name) const {
    return memory_.numberAt(exports_.find(fmt::format("gHotSpotVM{}", name)).value_or(0), 8).value_or(0);
}

std::string Vm::nameAt(Address pointer) const {
    return textAt(memory_, memory_.numberAt(pointer, 8).value_or(0), longestName).value_or("");
}

void Vm::readFields() {
    const Bytes stride = exported("StructEntryArrayStride");
    const Bytes typeName = exported("StructEntryTypeNameOffset");
    const Bytes fieldName = exported("StructEntryFieldNameOffset");
    const Bytes isStatic = exported("StructEntryIsStaticOffset");
    const std::array places{exported("StructEntryOffsetOffset"), exported("StructEntryAddressOffset")};
    Address row = exported("Structs");
    for (auto left = mostRows; left > 0 && stride > 0; --left, row += stride) {
        const std::string type = nameAt(row + typeName);
        const auto place = memory_.numberAt(row + places[memory_.numberAt(row + isStatic, 4) == 0U ? 0 : 1], 8);
        if (type.empty() || !place) {
            break;
        }
        fields_.emplace(type + "::" + nameAt(row + fieldName), *place);
    }
}

void Vm::readFlags() {
    const std::string type = has("JVMFlag::flags") ? "JVMFlag" : "Flag";
    const Bytes stride = exported("TypeEntryArrayStride");
    const Bytes typeName = exported("TypeEntryTypeNameOffset");
    Address row = exported("Types");
    for (auto left = mostRows; left > 0 && trouble_.empty() && nameAt(row + typeName) != type; --left) {
        row += stride;
    }
    const Bytes size = numberAt(row + exported("TypeEntrySizeOffset"));
    const Address flags = get(0, {type + "::flags"});
    const std::uint64_t count = std::min(get(0, {type + "::numFlags"}), mostRows);
    const Bytes name = placeOf({type + "::_name"});
    const Bytes value = placeOf({type + "::_addr"});
    for (std::uint64_t i = 0; i < count && trouble_.empty(); ++i) {
        flags_.emplace(nameAt(flags + i * size + name), flags + i * size + value);
    }
}

Address Vm::placeOf(FieldNames names) {
    for (const std::string_view name : names) {
        if (const auto field = fields_.find(name); field != fields_.end()) {
            return field->second;
        }
    }
    require(false, fmt::format("This version of the JVM has no {}.", *names.begin()));
    return 0;
}

std::uint64_t Vm::numberAt(Address address, Bytes width) {
    const auto number = memory_.numberAt(address, width);
    const bool isMissing = target_.isMissing(address);
    require(!isMissing && (number || target_.owns({address, address + width})),
            isMissing ? stateIsMissing : layoutIsUnknown);
    return number.value_or(0);
}

std::optional<bool> Vm::flag(std::string_view name) {
    const auto found = flags_.find(name);
    return found == flags_.end() ? std::nullopt : std::optional(numberAt(numberAt(found->second), 1) != 0);
}

std::string Vm::version() {
    const auto field = fields_.find("Abstract_VM_Version::_s_vm_release");
    std::string release = field == fields_.end() ? "" : nameAt(field->second);
    release.resize(std::min(release.size(), release.find_first_not_of("0123456789.")));
    // Up to Java 8, HotSpot had version numbers of its own.
    return release.starts_with("25.") && !has("Abstract_VM_Version::_vm_security_version") ? "8u" + release.substr(3)
                                                                                           : release;
}

std::map<std::string, std::uint64_t> Vm::counters() {
    const Range area{get(0, {"PerfMemory::_start"}), get(0, {"PerfMemory::_top"})};
    const std::string bytes = memory_.readWhilePresent(area.size() <= largestCounterArea ? area : Range());
    const auto at = [&](Bytes offset, Bytes width) { return littleEndianAt(bytes, offset, width).value_or(0); };
    std::map<std::string, std::uint64_t> counters;
    if (!bytes.starts_with("\xca\xfe\xc0\xc0")) {
        return counters;
    }
    for (Bytes entry = at(24, 4); at(entry, 4) > 0; entry += at(entry, 4)) {
        if (const Bytes name = entry + at(entry + 4, 4); name < bytes.size() && at(entry + 12, 1) == 'J') {
            const std::string text = bytes.substr(name, longestName);
            counters.emplace(text.substr(0, text.find('\0')), at(entry + at(entry + 16, 4), 8));
        }
    }
    return counters;
}

} // namespace fragscope::hotspot
