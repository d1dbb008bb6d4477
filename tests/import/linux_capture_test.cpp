#include "engine/import/linux/capture.h"
#include "engine/import/linux/limits.h"
#include "tests/support/captures.h"

#include <gtest/gtest.h>

namespace fragscope::test {
namespace {

constexpr Bytes pageSize = 4 * kibibyte;

std::vector<Range> imagesIn(std::string_view text, const std::optional<std::vector<LoadSegment>>& segments) {
    std::vector<Range> ranges;
    for (const FoundImage& image : findImages(parseMaps(text), pageSize, [&](const Mapping&) { return segments; })) {
        ranges.push_back(image.range);
    }
    return ranges;
}

std::vector<LoadSegment> codeAndData() {
    return {{0, 0, 0x1800, 0x1800}, {0x2e00, 0x1e00, 0x200, 0x2000}};
}

TEST(LinuxCapture, ClassifiesByName) {
    const CapturePtr capture = fromMaps(R"(
10000-11000 rw-p 0 00:00 0 [heap]
20000-21000 ---p 0 00:00 0
30000-31000 rw-s 0 00:01 3 /memfd:pool (deleted)
40000-41000 rw-s 0 00:01 4 /SYSV00000000 (deleted)
50000-51000 rw-p 0 00:05 4 /dev/zero
60000-61000 r--p 0 08:01 9 /data/font.ttf
70000-71000 rw-p 0 00:00 0 [anon:scudo (primary)]
80000-81000 r--p 0 00:00 0 [vvar_next_year]
90000-91000 r-xp 0 00:00 0 [vdso]
a0000-a1000 rw-p 0 00:00 0 [stack]
ffffffffff600000-ffffffffff601000 --xp 0 00:00 0 [vsyscall])");
    const std::array types{Type::Heap,       Type::Private, Type::Shareable, Type::Shareable, Type::Private,
                           Type::MappedFile, Type::Private, Type::Shareable, Type::Image,     Type::Stack};
    for (std::size_t i = 0; i < types.size(); ++i) {
        EXPECT_EQ(nameOf(typeOf(regionAt(*capture, (i + 1) * 0x10000))), nameOf(types[i])) << "line " << i + 1;
    }
    EXPECT_EQ(regionAt(*capture, 0x20000).state, State::Reserved);
    EXPECT_EQ(regionAt(*capture, 0x80000).role, Role::System);
    EXPECT_EQ(capture->text(regionAt(*capture, 0xa0000).label), "stack of thread 42");
    EXPECT_EQ(capture->info().usage.mappingCount, 10) << "[vsyscall] is outside the user address space";
}

TEST(LinuxCapture, ALibraryInAnApplicationsOwnFolderIsNotTheSystems) {
    const auto isSystem = [](const std::string& path) {
        return fromMaps("10000-11000 r-xp 0 08:01 9 " + path)->modules().at(0).isSystem;
    };
    for (const char* const path : {"/usr/lib/x86_64-linux-gnu/libc.so.6", "/lib64/ld.so", "/usr/lib/libm.so"}) {
        EXPECT_TRUE(isSystem(path)) << path;
    }
    for (const char* const path :
         {"/usr/lib/jvm/lib/libjvm.so", "/usr/bin/node", "/opt/lib/a.so", "/usr/lib/x86_64-linux-gnu/app/a.so"}) {
        EXPECT_FALSE(isSystem(path)) << path;
    }
}

TEST(LinuxImages, HeadersBoundABssThatMergedWithItsNeighbour) {
    EXPECT_EQ(imagesIn(R"(
10000-12000 r-xp 0000 08:01 9 /lib/a.so
12000-13000 rw-p 1000 08:01 9 /lib/a.so
13000-90000 rw-p 0000 00:00 0)",
                       codeAndData()),
              (std::vector<Range>{{0x10000, 0x15000}}));
}

TEST(LinuxImages, AnonymousMemoryBetweenTheSegmentsIsNotTheirBss) {
    const ProcMaps maps = parseMaps(R"(
10000-12000 r-xp 0000 08:01 9 /lib/ld.so
20000-21000 ---p 0000 00:00 0
2d000-30000 rw-p 0000 00:00 0
30000-31000 rw-p 2000 08:01 9 /lib/ld.so
31000-32000 rw-p 0000 00:00 0)");
    const auto segments = [](const Mapping&) {
        return std::vector<LoadSegment>{{0, 0, 0x1800, 0x1800}, {0x20000, 0x2000, 0x200, 0x2000}};
    };
    const CapturePtr capture =
        valueOf(linuxCapture(someInfo(), maps, {.images = findImages(maps, pageSize, segments)}));
    EXPECT_EQ(regionAt(*capture, 0x2d000).kind, Kind::Private);
    EXPECT_EQ(capture->text(regionAt(*capture, 0x2d000).section), "");
    EXPECT_EQ(capture->text(regionAt(*capture, 0x20000).section), "padding");
    EXPECT_EQ(capture->text(regionAt(*capture, 0x31000).section), ".bss");
}

TEST(LinuxImages, ALibraryMappedAsDataIsNotPartOfTheImageBesideIt) {
    EXPECT_EQ(imagesIn(R"(
0e000-10000 r--p 0000 08:01 9 /lib/a.so
10000-12000 r-xp 0000 08:01 9 /lib/a.so
12000-13000 rw-p 1000 08:01 9 /lib/a.so
20000-22000 r-xp 0000 08:01 9 /lib/a.so)",
                       codeAndData()),
              (std::vector<Range>{{0x10000, 0x13000}}));
}

TEST(LinuxImages, AFileThatIsNoProgramIsNoImageEvenIfExecutable) {
    EXPECT_TRUE(imagesIn("10000-12000 r-xp 0000 08:01 9 /cache/jit.bin", std::vector<LoadSegment>()).empty());
}

TEST(LinuxImages, WithoutHeadersTwoCopiesSideBySideAreTwoImages) {
    EXPECT_EQ(imagesIn(R"(
10000-12000 r-xp 0000 08:01 9 /lib/a.so
12000-13000 rw-p 2000 08:01 9 /lib/a.so
13000-15000 r-xp 0000 08:01 9 /lib/a.so
15000-16000 rw-p 2000 08:01 9 /lib/a.so
16000-18000 rw-p 0000 00:00 0)",
                       std::nullopt),
              (std::vector<Range>{{0x10000, 0x13000}, {0x13000, 0x18000}}));
}

TEST(LinuxStacks, ABareStackPointerNeedsAGuardBelow) {
    const ProcMaps maps = parseMaps(R"(
0ff000-100000 ---p 0 00:00 0
100000-200000 rw-p 0 00:00 0
400000-800000 rw-p 0 00:00 0)");
    const std::array clues{ThreadClue{.threadId = 1, .stackPointer = 0x1ff000},
                           ThreadClue{.threadId = 2, .stackPointer = 0x500000}};
    const std::vector<FoundStack> stacks = findStacks(maps, clues, pageSize);
    ASSERT_EQ(stacks.size(), 1);
    EXPECT_EQ(stacks[0].range, (Range{0x100000, 0x200000}));
    EXPECT_EQ(stacks[0].guard, (Range{0xff000, 0x100000}));
}

TEST(LinuxLimits, TheCeilingIsTheLowestKnownOneAboveTheStack) {
    EXPECT_EQ(linuxCeiling(Processor::X86, 0xbf900000, pageSize), 0xc0000000);
    EXPECT_EQ(linuxCeiling(Processor::X86, 0xffffe000, pageSize), 0xffffe000);
    EXPECT_EQ(linuxCeiling(Processor::X86, 0x7ffc00000000, pageSize), 0x7ffffffff000);
    EXPECT_EQ(linuxCeiling(Processor::Other, 0x7fc0000000, pageSize), Address{1} << 39);
    EXPECT_EQ(linuxCeiling(Processor::Other, 0xffffc0000000, pageSize), Address{1} << 48);
}

} // namespace
} // namespace fragscope::test
