#pragma once

#include "engine/base/range.h"

#include <array>
#include <cstddef>

namespace fragscope::capi {

/// All of the library's allocations, in mappings of its own that a snapshot can leave out. Using the host's heap
/// would page in the very memory that is being measured. For one thread at a time.
class OwnHeap {
public:
    /// Aligned as malloc's are. Null if the system refuses.
    void* allocate(std::size_t size);
    void release(void* block);

    /// Large blocks stay mapped until this is called, so that none that a scan saw is missing from mappings().
    void unmapReleased();
    RangeSet mappings() const;

private:
    /// At the start of each mapping.
    struct alignas(std::max_align_t) Mapping {
        Mapping* next = nullptr;
        std::size_t size = 0;
        bool released = false;
    };
    /// Before each block.
    struct alignas(std::max_align_t) Header {
        /// The block and this take two to this power; or it is 0, and they have a mapping to themselves.
        std::size_t sizeClass = 0;
        Header* nextFree = nullptr;
    };
    static constexpr std::size_t largestClass = 17;

    /// What is left of it after its own header.
    std::span<std::byte> map(std::size_t size);

    Mapping* mappings_ = nullptr;
    std::span<std::byte> unused_;
    std::array<Header*, largestClass + 1> free_{};
};

OwnHeap& ownHeap();

} // namespace fragscope::capi
