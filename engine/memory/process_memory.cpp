#include "engine/memory/process_memory.h"

#include "engine/model/limits.h"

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
    std::size_t size = 0;
    for (std::size_t count = 1; count > 0 && size < bytes.size(); size += count) {
        count = readSome(range.start + size, std::span(bytes).subspan(size));
    }
    bytes.resize(size);
    return bytes;
}

} // namespace fragscope
