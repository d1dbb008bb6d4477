#pragma once

#include "engine/base/byte_source.h"

namespace fragscope::formats {

/// The parts of the target's memory that a dump holds.
class DumpMemory {
public:
    struct Piece {
        Range range;
        Bytes fileOffset = 0;
    };

    DumpMemory(ByteSource file, std::vector<Piece> pieces);

    /// From the start of the range to its end, or to that of the piece. Empty if the dump lacks it.
    std::string read(Range range) const;
    std::span<const Piece> pieces() const { return pieces_; }

private:
    ByteSource file_;
    std::vector<Piece> pieces_;
};

} // namespace fragscope::formats
