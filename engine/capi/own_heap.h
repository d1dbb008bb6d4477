#pragma once

#include "engine/base/range.h"

#include <array>
#include <cstddef>

namespace fragscope::capi {

/// The heap for all of the library's allocations. It uses its own mappings, which a snapshot can leave out. Using the
/// host's heap would page in the very memory that is being measured. It is not thread-safe.
class OwnHeap {
public:
    /// The block is aligned like one from malloc. Returns null if the system refuses the memory.
    void* allocate(std::size_t size);
    void release(void* block);

    /// Released large blocks stay mapped until this is called, so that mappings() includes every block that a scan saw.
    void unmapReleased();
    RangeSet mappings() const;

private:
    /// The header at the start of each mapping.
    struct alignas(std::max_align_t) Mapping {
        Mapping* next = nullptr;
        std::size_t size = 0;
        bool released = false;
    };
    /// The header before each block.
    struct alignas(std::max_align_t) Header {
        /// The block and its header take 2^sizeClass bytes. 0 means that they have a mapping to themselves.
        std::size_t sizeClass = 0;
        Header* nextFree = nullptr;
    };
    static constexpr std::size_t largestClass = 17;

    /// Adds a mapping, and returns the part of it after its header.
    std::span<std::byte> map(std::size_t size);

    Mapping* mappings_ = nullptr;
    std::span<std::byte> unused_;
    std::array<Header*, largestClass + 1> free_{};
};

OwnHeap& ownHeap();

} // namespace fragscope::capi
