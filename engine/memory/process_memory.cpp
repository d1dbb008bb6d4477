#include "engine/memory/process_memory.h"

#include "engine/base/byte_view.h"
#include "engine/model/limits.h"

#include <array>

namespace fragscope {

std::vector<Range> ProcessMemory::read(Address start, std::span<char> buffer) const {
    std::vector<Range> absent;
    while (!buffer.empty()) {
        std::size_t count = start < highestCeiling ? readSome(start, buffer) : 0;
        if (count == 0) {
            count =
                start < highestCeiling ? std::min<Bytes>(endOfAbsence(start) - start, buffer.size()) : buffer.size();
            std::ranges::fill(buffer.first(count), '\0');
            if (absent.empty() || absent.back().end != start) {
                absent.push_back({start, start});
            }
            absent.back().end += count;
        }
        start += count;
        buffer = buffer.subspan(count);
    }
    return absent;
}

std::string ProcessMemory::readWhilePresent(Range range) const {
    std::string bytes(range.intersection({0, highestCeiling}).size(), '\0');
    bytes.resize(readWhilePresent(range.start, bytes));
    return bytes;
}

std::size_t ProcessMemory::readWhilePresent(Address start, std::span<char> buffer) const {
    buffer = buffer.first(std::min<Bytes>(buffer.size(), Range{start, highestCeiling}.size()));
    std::size_t size = 0;
    for (std::size_t count = 1; count > 0 && size < buffer.size(); size += count) {
        count = readSome(start + size, buffer.subspan(size));
    }
    return size;
}

std::optional<std::uint64_t> ProcessMemory::numberAt(Address address, std::size_t width) const {
    std::array<char, sizeof(std::uint64_t)> bytes{};
    return littleEndianAt({bytes.data(), readWhilePresent(address, std::span(bytes).first(width))}, 0, width);
}

} // namespace fragscope
