#include "engine/memory/memory_views.h"

namespace fragscope {
namespace {

constexpr Bytes smallestPage = 4 * kibibyte;

} // namespace

// One page at a time from `second_`, since `first_` may have the next.
std::size_t LayeredMemory::readSome(Address start, std::span<char> buffer) const {
    const std::size_t count = first_.readWhilePresent(start, buffer);
    const std::size_t restOfPage = std::min<Bytes>(buffer.size(), endOfAbsence(start) - start);
    return count > 0 ? count : second_.readWhilePresent(start, buffer.first(restOfPage));
}

Address LayeredMemory::endOfAbsence(Address absent) const {
    return alignUp(absent + 1, smallestPage);
}

std::size_t ConfinedMemory::readSome(Address start, std::span<char> buffer) const {
    const auto run = allowed_.within({start, start + 1});
    return run.empty()
               ? 0
               : memory_.readWhilePresent(start, buffer.first(std::min<Bytes>(buffer.size(), run.front().end - start)));
}

Address ConfinedMemory::endOfAbsence(Address absent) const {
    return alignUp(absent + 1, smallestPage);
}

} // namespace fragscope
