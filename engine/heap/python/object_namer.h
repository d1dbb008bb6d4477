#pragma once

#include "engine/heap/kind_namer.h"

namespace fragscope::python {

/// Tells the type of the Python object in a block. A block without one, such as a list's items, goes by its size.
class ObjectNamer {
public:
    ObjectNamer(const HeapTarget& target, RangeSet arenas, std::vector<BlockKind>& kinds)
        : target_(target), arenas_(std::move(arenas)), list_(kinds) {}

    /// The block must be in use: a freed one keeps its type pointer.
    KindId kindOf(std::span<const char> block);

private:
    struct Type {
        Address address = 0;
        /// What lies before an object of this type in its block.
        Bytes prefix = 0;
        KindId kind = 0;
    };

    const Type* typeAt(Address address);
    std::optional<Type> readType(Address address);

    const HeapTarget& target_;
    RangeSet arenas_;
    KindList list_;
    std::unordered_map<Address, std::optional<Type>> tried_;
    std::array<Type, 256> recent_{};
};

} // namespace fragscope::python
