#pragma once

#include "engine/base/byte_source.h"
#include "engine/memory/process_memory.h"

namespace fragscope {

/// The memory that an ELF core or a minidump holds. It reads the file only when asked.
class DumpMemory : public ProcessMemory {
public:
    struct Piece {
        Range range;
        Bytes fileOffset = 0;
    };

    /// With no pieces, every byte is absent.
    explicit DumpMemory(ByteSource file = {}, std::vector<Piece> pieces = {});

    /// Sorted by address.
    std::span<const Piece> pieces() const { return pieces_; }
    /// The addresses whose bytes are in the file. A dump that was cut short lacks some of its pieces.
    RangeSet held() const;

    Address endOfAbsence(Address absent) const override;

private:
    std::size_t readSome(Address start, std::span<char> buffer) const override;
    std::vector<Piece>::const_iterator firstAbove(Address address) const;

    ByteSource file_;
    std::vector<Piece> pieces_;
};

} // namespace fragscope
