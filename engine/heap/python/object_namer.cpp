#include "engine/heap/python/object_namer.h"

#include "engine/base/text.h"

namespace fragscope::python {
namespace {

/// The start of a PyTypeObject.
struct TypeRecord {
    std::uint64_t referenceCount = 0;
    Address metatype = 0;
    std::uint64_t size = 0;
    Address name = 0;
    std::array<std::uint64_t, 17> slots{};
    std::uint64_t flags = 0;
};

constexpr std::uint64_t hasManagedFields = 1 << 3 | 1 << 4;
constexpr std::uint64_t isReady = 1 << 12;
constexpr std::uint64_t isCollected = 1 << 14;
constexpr std::uint64_t isMetatype = std::uint64_t{1} << 31;

constexpr Bytes prefixStep = 16;
constexpr Bytes longestTypeName = 256;
/// Each pointer that is tried costs a read.
constexpr std::size_t mostTypesTried = 200'000;

/// From 3.14 on, the top 16 bits are flags. The objects that Python keeps for reuse have zero or a link here.
bool isReferenceCount(std::uint64_t word) {
    return static_cast<std::uint32_t>(word) != 0 && static_cast<std::uint16_t>(word >> 32) == 0;
}

} // namespace

KindId ObjectNamer::kindOf(std::span<const char> block) {
    for (Bytes prefix = 0; prefix <= 2 * prefixStep && prefix < block.size(); prefix += prefixStep) {
        if (isReferenceCount(wordIn<std::uint64_t>(&block[prefix]))) {
            if (const Type* const type = typeAt(wordIn<Address>(&block[prefix + 8])); type && type->prefix == prefix) {
                return type->kind;
            }
        }
    }
    return list_.ofSize(block.size());
}

const ObjectNamer::Type* ObjectNamer::typeAt(Address address) {
    if (address < heapPageSize || address % 8 != 0) {
        return nullptr;
    }
    Type& recent = recent_[address / 16 % recent_.size()];
    if (recent.address == address) {
        return &recent;
    }
    auto known = tried_.find(address);
    if (known == tried_.end()) {
        // A type is too large for a pool.
        if (!arenas_.within({address, address + 1}).empty() || tried_.size() == mostTypesTried ||
            target_.readable.within({address, address + 1}).empty()) {
            return nullptr;
        }
        known = tried_.emplace(address, readType(address)).first;
    }
    const std::optional<Type>& type = known->second;
    return type ? &(recent = *type) : nullptr;
}

std::optional<ObjectNamer::Type> ObjectNamer::readType(Address address) {
    const auto type = recordAt<TypeRecord>(target_.memory, address);
    const auto metatype = type ? recordAt<TypeRecord>(target_.memory, type->metatype) : std::nullopt;
    if (!type || !metatype || (type->flags & isReady) == 0 ||
        (metatype->flags & (isReady | isMetatype)) != (isReady | isMetatype)) {
        return std::nullopt;
    }
    const std::string name = textAt(target_.memoryOrFiles(), type->name, longestTypeName).value_or("");
    const auto kind = name.empty() ? std::nullopt : list_.ofClass(validUtf8(name), KindBasis::Type);
    const Bytes prefix =
        ((type->flags & isCollected) != 0 ? prefixStep : 0) + ((type->flags & hasManagedFields) != 0 ? prefixStep : 0);
    return kind ? std::optional(Type{address, prefix, *kind}) : std::nullopt;
}

} // namespace fragscope::python
