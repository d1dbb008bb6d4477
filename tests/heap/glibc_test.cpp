// Real children of many shapes, against what glibc itself says and does.

#include "tests/heap/shaped_heap.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::IsEmpty;

class Glibc : public ForEachProgram {
protected:
    /// Returns the heap as it was before the trim.
    static Heap expectAgreement(ShapedHeap& child, std::initializer_list<const char*> commands) {
        ShapedHeap::Answer said;
        for (const char* const command : commands) {
            said = child.ask(command);
        }
        Heap heap = heapOf(child.pid());
        const HeapSums sums = heap.sums();
        EXPECT_THAT(heap.breaks, IsEmpty());
        EXPECT_FALSE(heap.wasBusy);
        EXPECT_EQ(sums.unread, 0);
        // glibc counts what is in its thread caches as in use. Mappings are whole pages, but the count that 2.43 keeps
        // gains two words with each realloc of one.
        EXPECT_EQ(sums.live + sums.cached, said.inUse + alignDown(said.direct, heapPageSize));
        EXPECT_EQ(sums.free() - sums.cached, said.free);

        const Bytes before = anonymousBytesOf(child.pid());
        child.ask("trim");
        // The trim itself may touch a page of the stack or of a header.
        EXPECT_NEAR(static_cast<double>(sums.returnable.value_or(0)),
                    static_cast<double>(before) - static_cast<double>(anonymousBytesOf(child.pid())), 3 * heapPageSize);
        EXPECT_EQ(heapOf(child.pid()).sums().returnable, 0);
        return heap;
    }

    static Heap expectAgreement(std::initializer_list<const char*> commands) {
        ShapedHeap child(GetParam());
        return expectAgreement(child, commands);
    }

    static std::ptrdiff_t spanCount(const Heap& heap, ArenaRole role) {
        return std::ranges::count_if(heap.spans,
                                     [&](const HeapSpan& span) { return heap.arenas[span.arena].role == role; });
    }
};

INSTANTIATE_TEST_SUITE_P(Heap, Glibc, testing::ValuesIn(shapePrograms()), nameOfProgram);

TEST_P(Glibc, HolesBetweenFewBlocks) {
    const HeapSums sums = expectAgreement({"scatter 20000 1500 2500 40 0"}).sums();
    EXPECT_GT(sums.returnable, 30 * mebibyte);
    EXPECT_GT(sums.pinned, mebibyte);
    EXPECT_EQ(sums.resident, sums.live + sums.freeInRam().value_or(0));
}

TEST_P(Glibc, LongFastBinsThatMergeInATrim) {
    EXPECT_GT(expectAgreement({"scatter 400000 8 60 400 1"}).sums().returnable, 8 * mebibyte);
}

TEST_P(Glibc, ManySizesFreedInAnyOrder) {
    expectAgreement({"scatter 50000 1 700 3 1", "scatter 1000 1 60000 5 1", "scatter 20000 1 100 2 1"});
}

TEST_P(Glibc, AFullHeap) {
    const HeapSums sums = expectAgreement({"scatter 50000 100 300 1 0"}).sums();
    EXPECT_NEAR(static_cast<double>(sums.blockCount), 50'000, 20);
    EXPECT_LT(sums.freeInRam(), 16 * kibibyte);
}

TEST_P(Glibc, ATopThatWasNotTrimmed) {
    ShapedHeap child(GetParam(), {"env", "MALLOC_TRIM_THRESHOLD_=1000000000"});
    EXPECT_GT(expectAgreement(child, {"scatter 5000 2000 2000 0 0"}).sums().returnable, 9 * mebibyte);
}

TEST_P(Glibc, ThreadArenasWithTheirCaches) {
    ShapedHeap child(GetParam(), {"env", "MALLOC_ARENA_MAX=9"});
    const Heap heap = expectAgreement(child, {"threads 12 8000 1 900 20 1"});
    EXPECT_EQ(std::ranges::count(heap.arenas, ArenaRole::Thread, &Arena::role), 8);
    // A static program does not say its version, and versions before 2.26 have no caches.
    if (heap.allocators.at(0).version >= "2.26") {
        EXPECT_GT(heap.sums().cached, 1200 * kibibyte);
    }
}

TEST_P(Glibc, AnArenaOfSeveralHeaps) {
    const Heap heap = expectAgreement({"threads 1 60000 1 5000 30 1"});
    EXPECT_GE(spanCount(heap, ArenaRole::Thread), 3);
    EXPECT_GT(heap.sums().returnable, 100 * mebibyte);
}

TEST_P(Glibc, DirectChunksAmongOtherMappings) {
    const Heap heap = expectAgreement({"scatter 5 200000 900000 1 0", "map 300000", "untouched 500000000",
                                       "aligned 65536 400000", "map 5000000", "scatter 5 200000 900000 1 0"});
    EXPECT_EQ(spanCount(heap, ArenaRole::Direct), 12);
    EXPECT_LT(heap.sums().resident, 10 * mebibyte);
}

TEST_P(Glibc, AlignedChunksThatWereResized) {
    expectAgreement(
        {"realigned 64 1000000 50000000", "realigned 4096 9000000 300000", "realigned 2097152 900000 5000000"});
}

TEST_P(Glibc, BlocksWithGuardPagesInside) {
    expectAgreement({"guarded 20000", "guarded 2000000", "guard-threads", "scatter 9000 100 2000 30 1",
                     "threads 1 9000 100 2000 30 1"});
}

TEST_P(Glibc, MemoryThatTheProgramTookWithSbrk) {
    expectAgreement({"scatter 3000 100 2000 9 1", "sbrk 100001", "scatter 9000 100 2000 30 1", "sbrk 8192"});
}

TEST_P(Glibc, AMainArenaInPiecesOnceBrkHasFailed) {
    const Heap heap = expectAgreement({"scatter 500 100 2000 2 1", "block-break", "scatter 4000 100 2000 1 0",
                                       "map 70000", "scatter 20000 100 2000 30 1"});
    EXPECT_GT(spanCount(heap, ArenaRole::Main), 5);
}

TEST_P(Glibc, PagesThatAreSharedSinceAFork) {
    ShapedHeap child(GetParam());
    child.ask("scatter 20000 1500 2500 40 0");
    const HeapSums alone = heapOf(child.pid()).sums();
    child.ask("fork");
    EXPECT_EQ(heapOf(child.pid()).sums(), alone);
}

TEST_P(Glibc, FindsExactlyTheBlocksThatWereLost) {
    ShapedHeap child(GetParam());
    child.ask("scatter 20000 1 700 3 1");
    child.ask("threads 3 30000 1 5000 20 1");
    child.ask("aligned 65536 400000");
    child.ask("epoll 50");
    EXPECT_EQ(heapOf(child.pid(), LeakCheck::Yes).leaked().count, 0);

    child.ask("leak 1001 5000");
    const Heap heap = heapOf(child.pid(), LeakCheck::Yes);
    EXPECT_TRUE(heap.leaksAreSure());
    // A stale copy of a pointer can hide a block.
    EXPECT_THAT(heap.leaked().count, testing::AllOf(testing::Ge(990), testing::Le(1000)));
    EXPECT_EQ(kindNamed(heap, "4 KiB to 5 KiB blocks").leaked.count, heap.leaked().count);
}

} // namespace
} // namespace fragscope::test
