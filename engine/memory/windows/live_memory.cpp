#include "engine/memory/windows/live_memory.h"

namespace fragscope {

// ReadProcessMemory fails completely if any byte is absent, so the second attempt stops at the end of the page.
std::size_t LiveMemory::readSome(Address start, std::span<char> buffer) const {
    if (start > UINTPTR_MAX) {
        return 0;
    }
    const auto read = [&](std::size_t count) {
        return ::ReadProcessMemory(process_, toPointer(start), buffer.data(), count, nullptr) != 0 ? count : 0;
    };
    const std::size_t restOfPage = endOfAbsence(start) - start;
    const std::size_t count = read(buffer.size());
    return count == 0 && restOfPage < buffer.size() ? read(restOfPage) : count;
}

Address LiveMemory::endOfAbsence(Address absent) const {
    return alignUp(absent + 1, 4 * kibibyte);
}

} // namespace fragscope
