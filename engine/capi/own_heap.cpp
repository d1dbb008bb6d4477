#include "engine/capi/own_heap.h"

#include "engine/capi/own_system.h"

#include <bit>
#include <new>
#include <utility>

namespace fragscope::capi {
namespace {

constexpr std::size_t chunkSize = 512 * kibibyte;
/// A multiple of the page size on every system, and the allocation granularity of Windows.
constexpr std::size_t mappingUnit = 64 * kibibyte;

} // namespace

std::span<std::byte> OwnHeap::map(std::size_t size) {
    const std::size_t whole = alignUp(size + sizeof(Mapping), mappingUnit);
    std::byte* const start = mapOwnPages(whole);
    if (!start) {
        return {};
    }
    mappings_ = new (start) Mapping{mappings_, whole};
    return std::span(start, whole).subspan(sizeof(Mapping));
}

void* OwnHeap::allocate(std::size_t size) {
    if (size > SIZE_MAX / 2) {
        return nullptr;
    }
    const std::size_t sizeClass = std::bit_width(size + sizeof(Header) - 1);
    if (sizeClass > largestClass) {
        const std::span<std::byte> room = map(size + sizeof(Header));
        return room.empty() ? nullptr : new (room.data()) Header{} + 1;
    }
    if (Header* const reused = free_[sizeClass]) {
        free_[sizeClass] = reused->nextFree;
        return reused + 1;
    }
    const std::size_t classSize = std::size_t{1} << sizeClass;
    if (unused_.size() < classSize) {
        unused_ = map(chunkSize - sizeof(Mapping));
    }
    return unused_.empty() ? nullptr
                           : new (std::exchange(unused_, unused_.subspan(classSize)).data()) Header{sizeClass} + 1;
}

void OwnHeap::release(void* block) {
    if (!block) {
        return;
    }
    Header* const header = static_cast<Header*>(block) - 1;
    if (header->sizeClass == 0) {
        (reinterpret_cast<Mapping*>(header) - 1)->released = true;
    } else {
        header->nextFree = std::exchange(free_[header->sizeClass], header);
    }
}

void OwnHeap::unmapReleased() {
    for (Mapping** link = &mappings_; *link;) {
        if (Mapping* const mapping = *link; mapping->released) {
            *link = mapping->next;
            unmapOwnPages(reinterpret_cast<std::byte*>(mapping), mapping->size);
        } else {
            link = &mapping->next;
        }
    }
}

RangeSet OwnHeap::mappings() const {
    std::vector<Range> ranges;
    for (const Mapping* mapping = mappings_; mapping; mapping = mapping->next) {
        const auto start = reinterpret_cast<std::uintptr_t>(mapping);
        ranges.push_back({start, start + mapping->size});
    }
    return RangeSet(std::move(ranges));
}

OwnHeap& ownHeap() {
    static constinit OwnHeap heap;
    return heap;
}

} // namespace fragscope::capi
