#pragma once

#include "engine/heap/leak_check.h"
#include "engine/memory/dump_memory.h"
#include "engine/model/heap.h"

namespace fragscope::test {

/// A copy of the resident data of a process, which a test may damage before it is read as a heap.
class HeapImage {
public:
    explicit HeapImage(Pid pid);
    /// Of a child with several arenas, fast bins, thread caches, direct chunks and memory from sbrk, at addresses that
    /// are the same in each run.
    static HeapImage ofVariedHeap(int bits);

    /// From bytes that were laid out by hand.
    HeapImage(CapturePtr capture, std::vector<DumpMemory::Piece> pieces, std::string bytes);
    /// One for each reader other than glibc's, with the damage aimed at what that reader looks at.
    static std::vector<HeapImage> ofOtherAllocators();

    const Capture& capture() const { return *capture_; }
    std::span<const DumpMemory::Piece> pieces() const { return pieces_; }
    const std::string& bytes() const { return bytes_; }

    /// Changes a word that holds a header, a link or other state. Any three numbers will do.
    void damage(std::uint64_t which, std::uint64_t how, std::uint64_t value);
    /// As if the pages had been swapped out.
    void swapOut(Range range) { swapped_.push_back(range); }

    /// Throws if the heap's parts do not add up, or its report cannot be made.
    Heap read(bool asDump = false) const;

private:
    Heap readFrom(const ByteSource& bytes, bool asDump, LeakCheck leaks) const;
    void aimAtWhatIsRead();

    CapturePtr capture_;
    std::size_t wordSize_;
    std::vector<DumpMemory::Piece> pieces_;
    std::string bytes_;
    /// The offsets in `bytes_` of the words that are worth damaging: first those in the C library, then the others.
    std::array<std::vector<std::size_t>, 2> words_;
    std::vector<Range> swapped_;
    bool isOfGlibc_ = true;
};

} // namespace fragscope::test
