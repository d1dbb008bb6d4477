#pragma once

#include "engine/model/frame.h"

#include <elfutils/libdw.h>

#include <map>

namespace fragscope {

/// The DWARF of one file. It keeps its own indexes: Clang writes none for units, and libdw's search for a function
/// reads its whole unit each time.
class SourceLines {
public:
    /// `dwarf` must outlive it, and may be null.
    explicit SourceLines(Dwarf* dwarf);

    /// Their functions, files and lines, innermost first. None if the address is not described.
    std::vector<Frame> framesAt(Address address);

private:
    struct Scope {
        Address end = 0;
        Dwarf_Die entry{};
    };
    /// By start.
    using Index = std::map<Address, Scope>;

    static void addTo(Index& index, Dwarf_Die entry);
    static Dwarf_Die* find(Index& index, Address address);
    Index& functionsOf(Dwarf_Die& unit);

    Index units_;
    /// By the offset of their unit.
    std::map<Dwarf_Off, Index> functions_;
};

} // namespace fragscope
