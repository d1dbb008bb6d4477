#include "engine/analysis/usage/summary.h"
#include "engine/base/text.h"
#include "engine/base/units.h"
#include "tests/support/captures.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gtest/gtest.h>
#include <sys/personality.h>
#include <sys/resource.h>

namespace fragscope::test {
namespace {

class LinuxLayout : public testing::TestWithParam<int> {
protected:
    /// A line of one of the target's files in /proc, in bytes.
    Bytes kernelFigure(std::string_view file, std::string_view key) const {
        const std::string text = readFile(fmt::format("/proc/{}/{}", target.pid(), file));
        return parseNumber<Bytes>(splitWords(std::string_view(text).substr(text.find(key))).at(1)).value_or(0) *
               kibibyte;
    }

    void expectLargestUsableIsTheKernelsAnswer() {
        const Bytes granted = target.ask("largest").at(0);
        EXPECT_EQ(summarize(*target.scan()).figures.largestUsable, granted);
    }

    Target target{GetParam()};
    Scratch scratch;
};

INSTANTIATE_TEST_SUITE_P(Bits, LinuxLayout, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(LinuxLayout, KnowsTheProcessAndAgreesWithTheKernelsTotals) {
    // The target may still be paging in the code that waits for input.
    const Bytes residentBefore = kernelFigure("smaps_rollup", "Rss:");
    const CapturePtr capture = target.scan();
    const Bytes residentAfter = kernelFigure("smaps_rollup", "Rss:");
    EXPECT_TRUE(tilesItsSpace(*capture));
    EXPECT_EQ(capture->process().bits, GetParam());
    EXPECT_EQ(capture->process().name, fmt::format("target{}", GetParam()));
    EXPECT_EQ(capture->limits().ceiling, GetParam() == 32 ? 0xffffe000 : 0x7ffffffff000);
    const Figures figures = summarize(*capture).figures;
    EXPECT_EQ(figures.used, kernelFigure("status", "VmSize:"));
    EXPECT_GE(figures.resident, residentBefore);
    EXPECT_LE(figures.resident, residentAfter);
}

TEST_P(LinuxLayout, ClassifiesAnonymousMemory) {
    const Range reserved = target.map(64 * mebibyte, "---");
    const Range written = target.map(8 * mebibyte);
    const Address shared = target.ask("shared {} rw-", mebibyte).at(0);
    const Address heap = target.ask("brk {}", page).at(0);
    target.ask("touch {} {}", written.start, 5 * page);
    const CapturePtr capture = target.scan();

    EXPECT_EQ(regionAt(*capture, reserved.start).range, reserved);
    EXPECT_EQ(regionAt(*capture, reserved.start).state, State::Reserved);
    EXPECT_EQ(regionAt(*capture, written.start).range, written);
    EXPECT_EQ(typeOf(regionAt(*capture, written.start)), Type::Private);
    EXPECT_TRUE(regionAt(*capture, written.end).isFree());
    const Counters counters = capture->counters(capture->regionAt(written.start));
    EXPECT_EQ(counters[Counter::Resident], 5 * page);
    EXPECT_EQ(counters[Counter::Dirty], 5 * page);
    EXPECT_EQ(counters[Counter::Charged], written.size());
    EXPECT_EQ(typeOf(regionAt(*capture, shared)), Type::Shareable);
    EXPECT_EQ(typeOf(regionAt(*capture, heap)), Type::Heap);
}

TEST_P(LinuxLayout, LayoutDetailHasTheSameRegionsAndNoCounters) {
    const CapturePtr layout = target.scan(Detail::Layout);
    EXPECT_EQ(layout->regions(), target.scan()->regions());
    EXPECT_EQ(summarize(*layout).figures.resident, std::nullopt);
}

TEST_P(LinuxLayout, AModuleEndsWithItsBssEvenWhenThatMergedWithANeighbour) {
    // The library lands in the lower half of this room, so that what is above it is ours to map over.
    const Range room = target.map(32 * mebibyte, "---");
    target.ask("unmap {} {}", room.start, 16 * mebibyte);
    const Target::Library library = target.loadLibrary();
    const Address end = alignUp(library.zeroedData + 2 * mebibyte, page);
    ASSERT_TRUE(room.contains(end));
    target.ask("map-at {} {} rw-", end, 16 * page);
    target.ask("touch {} {}", end - 3 * page, 5 * page);

    const CapturePtr capture = target.scan();
    const Module* const module = capture->moduleAt(library.code);
    ASSERT_TRUE(module);
    EXPECT_EQ(module->range, (Range{library.base, end}));
    EXPECT_EQ(capture->text(module->path), library.path);
    EXPECT_EQ(capture->text(regionAt(*capture, library.code).section), "code");
    EXPECT_EQ(capture->text(regionAt(*capture, end - 1).section), ".bss");
    EXPECT_EQ(regionAt(*capture, end - 1).allocationBase, library.base);
    EXPECT_EQ(regionAt(*capture, end).kind, Kind::Private);
    EXPECT_EQ(capture->counter(capture->regionAt(end - 1), Counter::Resident), 3 * page);
    EXPECT_EQ(capture->counter(capture->regionAt(end), Counter::Resident), 2 * page);
    EXPECT_GT(summarize(*capture).figures.regionCount, capture->info().usage.mappingCount);
}

TEST_P(LinuxLayout, ALibraryThatWasDeletedIsStillAModule) {
    const Target::Library library = target.loadLibrary(scratch.write("gone.so", readFile(target.libraryPath())));
    std::filesystem::remove(library.path);
    const CapturePtr capture = target.scan();
    EXPECT_EQ(regionAt(*capture, library.code).kind, Kind::Image);
    EXPECT_EQ(ownerAt(*capture, library.code), library.path);
    EXPECT_EQ(capture->text(regionAt(*capture, library.code).label), "deleted");
}

TEST_P(LinuxLayout, ALibraryMappedAsDataIsAMappedFile) {
    const Address start = target.ask(R"(file "{}" r--)", target.libraryPath()).at(0);
    EXPECT_EQ(typeOf(regionAt(*target.scan(), start)), Type::MappedFile);
}

TEST_P(LinuxLayout, KeepsAwkwardFileNamesExactly) {
    for (const std::string name :
         {"two  spaces ", "new\nline", "x (deleted)", "tab\tand\rreturn", "\xff\xfe", "back\\012slash"}) {
        const std::string path = scratch.write(name, std::string(page, 'x'));
        std::string spoken = path;
        std::ranges::replace(spoken, '\n', '|');
        const Address start = target.ask(R"(file "{}" r--)", spoken).at(0);
        const CapturePtr capture = target.scan();
        EXPECT_EQ(ownerAt(*capture, start), path);
        EXPECT_EQ(regionAt(*capture, start).label, StringId::None);
    }
}

TEST_P(LinuxLayout, NamesEachThreadsStackAndGuard) {
    const std::vector<Address> thread = target.ask("thread {}", page);
    const CapturePtr capture = target.scan();
    const Region& stack = regionAt(*capture, thread.at(1));
    const Region& guard = regionAt(*capture, thread.at(1) - 1);
    EXPECT_EQ(stack.range, (Range{thread.at(1), thread.at(2)}));
    EXPECT_EQ(stack.role, Role::Stack);
    EXPECT_EQ(capture->text(stack.label), fmt::format("stack of thread {}", thread.at(0)));
    EXPECT_EQ(guard.role, Role::Guard);
    EXPECT_EQ(guard.allocationBase, stack.allocationBase);
}

TEST_P(LinuxLayout, FindsTheStacksOfRunningThreadsWithNoGuardBetweenThem) {
    if (GetParam() == 32 && readFile("/proc/self/status").find("Seccomp:\t0") == std::string::npos) {
        GTEST_SKIP() << "under seccomp, only blocked 32-bit threads are found";
    }
    std::vector<std::vector<Address>> threads(3);
    std::ranges::generate(threads, [this] { return target.ask("spinning-thread 0"); });
    const CapturePtr capture = target.scan();
    for (const auto& thread : threads) {
        const Region& stack = regionAt(*capture, thread.at(1));
        EXPECT_EQ(stack.threadId, thread.at(0));
        EXPECT_TRUE(stack.range.contains(Range{thread.at(1), thread.at(2)})) << stack.range;
    }
}

TEST_P(LinuxLayout, ReadsTheTargetsLimitsAndNotOurs) {
    target.ask("limit as {}", 2 * gibibyte);
    target.ask("limit data {}", gibibyte);
    const Limits limits = target.scan()->limits();
    EXPECT_EQ(limits.addressSpace, 2 * gibibyte);
    EXPECT_EQ(limits.data, gibibyte);
    EXPECT_EQ(limits.mappingCount, parseNumber<Bytes>(trimmed(readFile("/proc/sys/vm/max_map_count"))));
}

TEST_P(LinuxLayout, TheLargestUsableBlockIsWhatTheKernelGrants) {
    expectLargestUsableIsTheKernelsAnswer();
    // Once the largest block is taken, something else bounds the next largest.
    for (int round = 0; round < 3; ++round) {
        target.map(target.ask("largest").at(0) - 2 * page, "---");
        expectLargestUsableIsTheKernelsAnswer();
    }
}

TEST_P(LinuxLayout, AnUnlimitedStackLeavesSpaceThatNoRequestGets) {
    if (rlimit stack{}; getrlimit(RLIMIT_STACK, &stack) != 0 || stack.rlim_max != RLIM_INFINITY) {
        GTEST_SKIP() << "the stack has a hard limit here";
    }
    target.ask("limit stack 0");
    target.ask("exec once");
    const CapturePtr capture = target.scan();
    EXPECT_GT(summarize(*capture).figures.unusable, capture->limits().ceiling / 7);
    for (int round = 0; round < 3; ++round) {
        expectLargestUsableIsTheKernelsAnswer();
        const Bytes largest = target.ask("largest").at(0);
        target.map(largest - 2 * page, "---");
    }
}

TEST_P(LinuxLayout, FollowsTheBottomUpLayout) {
    target.ask("personality {}", int{ADDR_COMPAT_LAYOUT});
    target.ask("exec once");
    expectLargestUsableIsTheKernelsAnswer();
    EXPECT_GT(summarize(*target.scan()).figures.unusable, target.scan()->limits().ceiling / 4);
}

} // namespace
} // namespace fragscope::test
