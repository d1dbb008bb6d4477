#pragma once

#include "engine/heap/glibc/chunk.h"

namespace fragscope::glibc {

/// Finds the chunks in thread caches (tcache), whose headers say that they are in use. Each cache is itself an ordinary
/// chunk: an array of counts, then one of list heads. It is recognised by its size and by the two arrays agreeing.
class ThreadCaches {
public:
    /// `heaps` spans all the arenas' memory.
    ThreadCaches(const HeapTarget& target, Range heaps, ReadBudget& budget)
        : target_(target), word_(target.wordSize()), heaps_(heaps), budget_(budget) {}

    bool mayBeACache(Bytes chunkSize) const;
    /// `contents` has the chunk's bytes from after its header.
    void consider(Address chunk, Bytes size, std::string_view contents);
    /// Marks the chunks on the lists of the caches as Cached, and adds a break for each link that leads astray.
    void markIn(BlockTable& blocks, std::vector<HeapBreak>& breaks) const;

private:
    struct Layout {
        Bytes binCount = 0;
        Bytes countSize = 0;
    };
    struct Bin {
        Bytes index = 0;
        Address head = 0;
        std::size_t length = 0;
    };

    struct List {
        std::vector<Address> chunks;
        /// It has as many chunks as its count says, and all are of its bin's size.
        bool isWhole = false;
        /// The link in the last of `chunks` leads to no such chunk.
        bool isBroken = false;
    };

    /// Those of 2.26 to 2.29, of 2.30 to 2.41, and of later versions.
    static constexpr std::array<Layout, 3> layouts{{{64, 1}, {64, 2}, {76, 2}}};

    Bytes contentSizeOf(Layout layout) const { return layout.binCount * (layout.countSize + word_); }
    bool fits(Layout layout, Bytes chunkSize) const;
    std::vector<Bin> binsIn(Layout layout, std::string_view contents) const;
    List follow(const Bin& bin, Links links) const;

    const HeapTarget& target_;
    Bytes word_;
    Range heaps_;
    ReadBudget& budget_;
    std::vector<std::pair<Address, Layout>> found_;
};

} // namespace fragscope::glibc
