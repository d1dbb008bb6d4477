#include "engine/import/dumps/dump_memory.h"

namespace fragscope::formats {

DumpMemory::DumpMemory(ByteSource file, std::vector<Piece> pieces)
    : file_(std::move(file)), pieces_(std::move(pieces)) {
    std::ranges::sort(pieces_, {}, &Piece::range);
}

std::string DumpMemory::read(Range range) const {
    const auto after = std::ranges::upper_bound(pieces_, range.start, {}, [](const Piece& p) { return p.range.start; });
    if (after == pieces_.begin()) {
        return {};
    }
    const Piece& piece = *std::prev(after);
    return file_.read(piece.fileOffset + (range.start - piece.range.start), range.intersection(piece.range).size());
}

} // namespace fragscope::formats
