#pragma once

#include "engine/base/progress.h"
#include "engine/memory/memory_views.h"
#include "engine/memory/process_memory.h"
#include "engine/model/heap.h"

#include <functional>

namespace fragscope {

/// The process whose heaps are read: a running one, or a dump. None of its bytes can be trusted.
struct HeapTarget {
    const Capture& capture;
    const ProcessMemory& memory;
    const ProcessMemory& moduleFiles;
    /// Where `memory` has bytes. For a running process, these are the resident pages.
    RangeSet readable;
    /// Memory that has contents, which cannot be read: it is swapped out, or the dump leaves it out.
    RangeSet missing;
    /// The values in all threads' registers, if they are known.
    std::optional<std::vector<Address>> registers;
    Progress& progress;
    /// Gives the other values outside the memory that may be pointers, such as those that the kernel keeps for epoll.
    std::function<std::vector<Address>()> heldByKernel;

    Bytes wordSize() const;
    Bytes pageSize() const { return capture.limits().pageSize; }
    std::optional<Address> wordAt(Address address) const { return memory.numberAt(address, wordSize()); }
    bool isMissing(Address address) const { return isMissing({address, address + 1}); }
    /// Whether any of it is.
    bool isMissing(Range range) const { return !missing.within(range).empty(); }
    /// For a module's code, constants and the data that points to them.
    LayeredMemory memoryOrFiles() const { return {memory, moduleFiles}; }
    /// Absent bytes are zero.
    void copy(Address start, std::span<char> buffer) const;
    /// The parts of the module that can be written.
    std::vector<Range> dataOf(const Module& module) const;
    bool owns(Range range) const { return !range.empty() && endOfOwnMemory(range.start, range.end) == range.end; }
    /// How far the process's own memory goes on from `address` without a gap, up to `limit`.
    Address endOfOwnMemory(Address address, Address limit) const;
};

/// The text at `address`, or nothing if it has no end within `longest` bytes.
std::optional<std::string> textAt(const ProcessMemory& memory, Address address, Bytes longest);

/// Whether the region is this process's own memory, and can be written.
bool isPrivateData(const Region& region);

/// Whether an allocator could hold the region. A program may protect pages inside its blocks, as with guard pages. What
/// is taken for a module's zero-filled data may be only its neighbour, or lie in a gap between its segments.
bool isOwnMemory(const Region& region);

/// A target for a running process. The capture must have pages.
HeapTarget runningTarget(const Capture& capture, const ProcessMemory& memory, const ProcessMemory& moduleFiles,
                         Progress& progress);
/// `dumped` is the memory that the dump holds.
HeapTarget dumpedTarget(const Capture& capture, const ProcessMemory& memory, const ProcessMemory& moduleFiles,
                        const RangeSet& dumped, Progress& progress);

} // namespace fragscope
