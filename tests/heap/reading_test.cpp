// Reading leaves the target as it is, and copes with one that is busy, corrupt, swapped out or elsewhere.

#include "engine/memory/linux/page_entry.h"
#include "engine/os/linux/proc_dir.h"
#include "engine/scan/linux/heap_access.h"
#include "engine/scan/scan.h"
#include "tests/heap/heap_image.h"
#include "tests/heap/shaped_heap.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// RSS would not show a page that was only read, as the kernel maps its shared page of zeros there.
std::size_t pagesWith(pagemap::Entry bits, Pid pid) {
    const FileDescriptor file = ProcDir::root().value().open(fmt::format("{}/pagemap", pid)).value();
    const CapturePtr capture = scanned(pid, Detail::Layout);
    std::size_t count = 0;
    for (const Region& region : capture->regions()) {
        std::vector<pagemap::Entry> entries(region.state == State::Committed ? region.range.size() / page : 0);
        EXPECT_TRUE(file.readAt(region.range.start / page * sizeof(pagemap::Entry),
                                std::as_writable_bytes(std::span(entries))));
        count += std::ranges::count_if(entries, [bits](pagemap::Entry entry) { return (entry & bits) == bits; });
    }
    return count;
}

TEST(ReadingAHeap, PagesNothingIn) {
    ShapedHeap child;
    for (const char* const command :
         {"scatter 9000 1500 9000 40 0", "untouched 90000000", "untouched 100000", "trim"}) {
        child.ask(command);
    }
    const std::size_t before = pagesWith(pagemap::presentBit, child.pid());
    EXPECT_GT(heapOf(child.pid(), LeakCheck::Yes).sums().free(), 40 * mebibyte);
    EXPECT_EQ(pagesWith(pagemap::presentBit, child.pid()), before);
}

TEST(ReadingAHeap, UnsharesNothingAfterAFork) {
    ShapedHeap child;
    child.ask("scatter 20000 100 900 1 0");
    child.ask("fork");
    EXPECT_GE(heapOf(child.pid(), LeakCheck::Yes).sums().blockCount, 20'000);
    EXPECT_LT(pagesWith(pagemap::presentBit | pagemap::exclusiveBit, child.pid()), 100);
}

TEST(ReadingAHeap, CanBeCancelled) {
    const ShapedHeap child;
    Progress progress;
    progress.cancel();
    EXPECT_EQ(scanProcess({child.pid(), Detail::Heap}, progress).error().cause, Cause::Cancelled);
}

TEST(ReadingAHeap, GivesABusyTargetsTotalsAndCallsItNeitherCorruptNorLeaking) {
    ShapedHeap child;
    child.ask("scatter 300000 8 100 3 1");
    const Bytes inUse = child.ask("churn 2 30000 8 1500").inUse;
    // On a loaded machine, the child may not get to run during some of the reads.
    bool wasBusy = false;
    for (int round = 0; round < 5; ++round) {
        const Heap heap = heapOf(child.pid(), round == 0 ? LeakCheck::Yes : LeakCheck::No);
        EXPECT_TRUE(isWithin(0.05, heap.sums().live, inUse));
        wasBusy = wasBusy || heap.wasBusy;
        EXPECT_THAT(heap.breaks, IsEmpty());
        EXPECT_LT(heap.leaked().live, inUse / 100);
    }
    EXPECT_TRUE(wasBusy);
}

TEST(ReadingAHeap, NamesTheHeaderThatAnOverflowSpoiltAndReadsTheRest) {
    for (const char* const value : {"0x4141414141414141", "0x4242424242424242", "0", "0x11"}) {
        SCOPED_TRACE(value);
        ShapedHeap child;
        const Address header = child.ask(fmt::format("overflow {}", value)).result;
        const Heap heap = heapOf(child.pid(), LeakCheck::Yes);
        EXPECT_THAT(heap.breaks, ElementsAre(HeapBreak{header, BreakPlace::Chain}));
        EXPECT_EQ(kindNamed(heap, "2.50 KiB to 3 KiB blocks").all.count, 1999);
        EXPECT_EQ(heap.sums().unread, 3008);
        EXPECT_FALSE(heap.wasBusy);
        EXPECT_FALSE(heap.leaksAreSure());
    }
}

TEST(ReadingAHeap, NamesTheLinkThatAWriteAfterFreeSpoilt) {
    for (const int count : {6, 1000}) {
        ShapedHeap child;
        const Address link = child.ask(fmt::format("write-after-free {}", count)).result;
        EXPECT_THAT(heapOf(child.pid()).breaks, ElementsAre(HeapBreak{link, BreakPlace::List})) << count;
    }
}

TEST(ReadingAHeap, CountsSwappedPagesAsUnreadAndNeverAsFree) {
    ShapedHeap child;
    child.ask("scatter 9000 100 900 1 0");
    child.ask("threads 2 3000 100 900 1 0");
    HeapImage image(child.pid());
    const Heap whole = image.read();
    const Range main = whole.rangesOf(0).at(0);

    image.swapOut({main.start + mebibyte, main.start + 2 * mebibyte});
    const Heap partial = image.read();
    EXPECT_TRUE(isWithin(0.01, partial.sums().unread, mebibyte));
    EXPECT_EQ(partial.sums().free(), whole.sums().free());
    EXPECT_THAT(partial.breaks, IsEmpty());
    EXPECT_FALSE(partial.leaksAreSure());

    // The second arena is reached only through the first.
    const Address arena = alignDown(whole.arenas.at(1).start, page);
    image.swapOut({arena, arena + page});
    const HeapSums sums = image.read().sums();
    EXPECT_EQ(sums.held, whole.sums().held);
    EXPECT_EQ(sums.unread, partial.sums().unread + whole.arenas.at(1).sums.held + whole.arenas.at(2).sums.held);

    const Address state = alignDown(whole.arenas.at(0).start, page);
    image.swapOut({state, state + 2 * page});
    EXPECT_EQ(image.read().allocators.at(0).depth, HeapDepth::Recognised);
}

TEST(ReadingAHeap, UsesTheFilesOfTheTargetsOwnMountNamespace) {
    if (runProgram({"unshare", "-Urm", "true"}).status != 0) {
        GTEST_SKIP() << "this user may not make namespaces";
    }
    const Scratch scratch;
    ChildProcess child({"unshare", "-Urm", "sh", "-c",
                        R"(mount -t tmpfs none "$0" && cp "$1" "$0/only-here" && exec "$0/only-here")", scratch.path(),
                        fmt::format("{}/heap-objects64", FRAGSCOPE_TARGET_DIR)});
    child.readLine();
    ASSERT_EQ(scratch.fileCount(), 0);
    EXPECT_EQ(kindNamed(heapOf(child.pid()), "zoo::Dog").all.count, 6000);
}

TEST(ReadingAHeap, SaysWhyItWasDeniedAndWhatToRun) {
    EXPECT_THAT(whyHeapIsDenied(77, 1, false),
                testing::AllOf(HasSubstr("ptrace_scope = 1"), HasSubstr("sudo fragscope-cli heap 77")));
    EXPECT_THAT(whyHeapIsDenied(77, std::nullopt, false), HasSubstr("sudo fragscope-cli heap 77"));
    EXPECT_THAT(whyHeapIsDenied(77, 2, true), HasSubstr("CAP_SYS_PTRACE"));
    EXPECT_THAT(whyHeapIsDenied(77, 3, true), testing::AllOf(HasSubstr("core dump"), testing::Not(HasSubstr("sudo"))));
}

} // namespace
} // namespace fragscope::test
