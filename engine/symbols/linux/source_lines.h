#pragma once

#include "engine/model/frame.h"

#include <elfutils/libdw.h>

#include <map>

namespace fragscope {

/// The DWARF of one file. It builds its own indexes, because Clang writes no address index for compilation units, and
/// libdw reads an entire unit each time it searches for a function.
class SourceLines {
public:
    /// `dwarf` must outlive it, and may be null.
    explicit SourceLines(Dwarf* dwarf);

    /// The function, file and line of each frame at the address, innermost first. Empty if the DWARF does not cover it.
    std::vector<Frame> framesAt(Address address);

private:
    struct Scope {
        Address end = 0;
        Dwarf_Die entry{};
    };
    /// Keyed by start address.
    using Index = std::map<Address, Scope>;

    static void addTo(Index& index, Dwarf_Die entry);
    static Dwarf_Die* find(Index& index, Address address);
    Index& functionsOf(Dwarf_Die& unit);

    Index units_;
    /// Keyed by the offset of the functions' compilation unit.
    std::map<Dwarf_Off, Index> functions_;
};

} // namespace fragscope
