#include "engine/memory/dump_memory.h"

#include "engine/model/limits.h"

namespace fragscope {

DumpMemory::DumpMemory(ByteSource file, std::vector<Piece> pieces)
    : file_(std::move(file)), pieces_(std::move(pieces)) {
    std::erase_if(pieces_, [](const Piece& piece) { return piece.range.empty(); });
    std::ranges::sort(pieces_, {}, &Piece::range);
}

std::vector<DumpMemory::Piece>::const_iterator DumpMemory::firstAbove(Address address) const {
    return std::ranges::upper_bound(pieces_, address, {}, [](const Piece& piece) { return piece.range.start; });
}

RangeSet DumpMemory::held() const {
    std::vector<Range> ranges;
    ranges.reserve(pieces_.size());
    for (const auto& [range, fileOffset] : pieces_) {
        ranges.push_back({range.start, range.start + std::min(range.size(), Range{fileOffset, file_.size}.size())});
    }
    return RangeSet(std::move(ranges));
}

std::size_t DumpMemory::readSome(Address start, std::span<char> buffer) const {
    const auto above = firstAbove(start);
    if (above == pieces_.begin() || !std::prev(above)->range.contains(start)) {
        return 0;
    }
    const auto& [range, fileOffset] = *std::prev(above);
    // A truncated dump returns fewer bytes than were asked for.
    return file_.read(fileOffset + (start - range.start), std::min<Bytes>(buffer.size(), range.end - start))
        .copy(buffer.data(), buffer.size());
}

Address DumpMemory::endOfAbsence(Address absent) const {
    const auto above = firstAbove(absent);
    return above == pieces_.end() ? highestCeiling : above->range.start;
}

} // namespace fragscope
