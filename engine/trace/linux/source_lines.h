#pragma once

#include "engine/model/frame.h"

#include <elfutils/libdw.h>

#include <map>
#include <memory>

namespace fragscope {

/// The DWARF of one file. It keeps its own indexes: Clang writes none for units, and libdw's search for a function
/// reads its whole unit each time.
class SourceLines {
public:
    /// The file must outlive it.
    explicit SourceLines(Elf* elf);

    /// Their functions, files and lines, innermost first. None if the address is not described.
    std::vector<Frame> framesAt(Address address);

private:
    struct Closer {
        void operator()(Dwarf* dwarf) const { ::dwarf_end(dwarf); }
    };
    struct Scope {
        Address end = 0;
        Dwarf_Die entry{};
    };
    /// By start.
    using Index = std::map<Address, Scope>;

    static void addTo(Index& index, Dwarf_Die entry);
    static Dwarf_Die* find(Index& index, Address address);
    Index& functionsOf(Dwarf_Die& unit);

    std::unique_ptr<Dwarf, Closer> dwarf_;
    Index units_;
    /// By the offset of their unit.
    std::map<Dwarf_Off, Index> functions_;
};

} // namespace fragscope
