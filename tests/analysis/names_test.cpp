#include "engine/analysis/names/names.h"
#include "engine/analysis/usage/summary.h"
#include "engine/model/naming.h"
#include "tests/support/generators.h"
#include "tests/support/layouts.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

constexpr Bytes page = 4 * kibibyte;
constexpr Address high = 0x7f0000000000;
constexpr Protection readWrite{.read = true, .write = true};

CapturePtr named(const std::string& maps, const CaptureInfo& info = linux64()) {
    return withNames(fromMaps(maps, info));
}

std::string nameAt(const CapturePtr& capture, Address address) {
    return blockName(*capture, regionAt(*capture, address));
}

std::string guarded(Address start, std::size_t count, Bytes size) {
    std::string maps;
    for (std::size_t i = 0; i < count; ++i, start += page + size) {
        maps += anonymous(start, page, "---") + anonymous(start + page, size);
    }
    return maps;
}

std::string arenaAt(Address start) {
    return anonymous(start, mebibyte) + anonymous(start + mebibyte, 63 * mebibyte, "---");
}

RC_GTEST_PROP(Names, ChangeNoFigureAndASecondPassNothing, ()) {
    const CapturePtr plain = anyCapture();
    const CapturePtr once = withNames(plain);
    RC_ASSERT(summarize(*once).figures == summarize(*plain).figures);
    RC_ASSERT(spellOut(*withNames(once)) == spellOut(*once));
}

TEST(Names, AnArenaIsAlignedAndIsOneHeap) {
    const CapturePtr capture = named(arenaAt(high) + arenaAt(high + 129 * mebibyte));
    EXPECT_EQ(nameAt(capture, high + 8 * mebibyte), "glibc arena?");
    EXPECT_EQ(typeOf(regionAt(*capture, high)), Type::Heap);
    EXPECT_THAT(capture->text(regionAt(*capture, high).evidence), HasSubstr("aligned to 64 MiB"));
    EXPECT_EQ(capture->allocationOf(capture->regionAt(high)).size(), 2);
    EXPECT_EQ(nameAt(capture, high + 129 * mebibyte), "Private");
    EXPECT_EQ(nameAt(named("1000000-1001000 r-xp 0 08:01 1 /lib/ld-musl-x86_64.so.1\n" + arenaAt(high)), high),
              "Private");
}

TEST(Names, AChargedArenaIsOneOnlyWhereAllAreCharged) {
    const auto arena = [](Address start, const char* flags) {
        return fmt::format("{:x}-{:x} rw-p 0 00:00 0\nRss: 4 kB\nVmFlags: rd wr {} \n"
                           "{:x}-{:x} ---p 0 00:00 0\nRss: 0 kB\nVmFlags: mr \n",
                           start, start + mebibyte, flags, start + mebibyte, start + 64 * mebibyte);
    };
    const auto nameOfFirst = [](const std::string& smaps, std::uint64_t threadCount) {
        CaptureInfo info = linux64();
        info.limits.commit = unlimited;
        info.usage.threadCount = threadCount;
        return nameAt(named(smaps, info), high);
    };
    const Address next = high + 128 * mebibyte;
    EXPECT_EQ(nameOfFirst(arena(high, "ac") + arena(next, "nr"), 3), "Private");
    EXPECT_EQ(nameOfFirst(arena(high, "ac") + arena(next, "ac"), 1), "glibc arena?");
    EXPECT_EQ(nameOfFirst(arena(high, "ac"), 2), "glibc arena?");
    EXPECT_EQ(nameOfFirst(arena(high, "ac"), 1), "Private");
}

TEST(Names, GosHeapIsNoArena) {
    EXPECT_EQ(nameAt(named(arenaAt(0xc000000000)), 0xc000000000), "Go heap?");
}

TEST(Names, AStackIsDeadOnlyIfEveryThreadIsAccountedFor) {
    const std::string maps = guarded(high, 3, 8 * mebibyte) + "7ffc00000000-7ffc00021000 rw-p 0 00:00 0 [stack]";
    CaptureInfo info = linux64();
    info.usage.threadCount = 1;
    const CapturePtr capture = named(maps, info);
    EXPECT_EQ(nameAt(capture, high + page), "Stack with no live thread?");
    EXPECT_THAT(capture->text(regionAt(*capture, high + page).evidence), HasSubstr("3 x 8 MiB + guard"));
    EXPECT_EQ(regionAt(*capture, high).role, Role::Guard);
    EXPECT_EQ(typeOf(regionAt(*capture, high)), Type::Stack);

    info.usage.threadCount = 2;
    EXPECT_EQ(nameAt(named(maps, info), high + page), "Thread stack?");
}

TEST(Names, AGuardedBlockOfAnOddSizeNeedsCompany) {
    EXPECT_EQ(nameAt(named(guarded(high, 3, 300 * kibibyte)), high + page), "Private");
    EXPECT_EQ(nameAt(named(guarded(high, 4, 300 * kibibyte)), high + page), "Thread stack?");
}

TEST(Names, ARunIsCountedAndIsNoGuess) {
    std::string maps = guarded(high, 509, 2 * page);
    for (Address i = 0; i < 15; ++i) {
        maps += anonymous(high + gibibyte + i * 2 * mebibyte, i < 8 ? mebibyte : page, "r--");
    }
    const CapturePtr capture = named(maps);
    EXPECT_EQ(nameAt(capture, high), "One of 509 x 8 KiB + guard");
    EXPECT_EQ(nameAt(capture, high + gibibyte), "One of 8 x 1 MiB");
    EXPECT_EQ(nameAt(capture, high + gibibyte + 16 * mebibyte), "Private") << "seven are no run";
}

TEST(Names, CodeGpuBuffersAndWebAssembly) {
    const CapturePtr capture = named(anonymous(high, 2 * gibibyte, "---") + anonymous(high + 2 * gibibyte, mebibyte) +
                                     anonymous(high + 2 * gibibyte + mebibyte, 8 * gibibyte - mebibyte, "---") +
                                     anonymous(0x7f1000000000, mebibyte, "rwx") +
                                     "7f2000000000-7f2000100000 rw-s 0 00:05 9 /dev/dri/renderD128");
    EXPECT_EQ(nameAt(capture, high), "WebAssembly memory?");
    EXPECT_EQ(nameAt(capture, 0x7f1000000000), "JIT code?");
    EXPECT_EQ(capture->text(regionAt(*capture, 0x7f2000000000).label), "GPU memory");
    EXPECT_FALSE(regionAt(*capture, 0x7f2000000000).isGuess());
}

TEST(Names, NotAllThatIsExecutableIsJitCode) {
    const auto nameOfBlock = [](const std::string& below, Bytes size, const char* protection,
                                const std::string& above = "") {
        return nameAt(named(below + anonymous(0x20000000, size, protection) + above), 0x20000000);
    };
    const std::string engine = "1000000-1001000 r-xp 0 08:01 1 /usr/bin/node\n";
    const std::string code = "1ffe0000-1fff0000 r-xp 0 08:01 2 /bin/app\n";
    EXPECT_EQ(nameOfBlock("", 64 * kibibyte, "rwx"), "JIT code?");
    EXPECT_EQ(nameOfBlock(engine, 3 * page, "rwx"), "Private") << "a trampoline";
    EXPECT_EQ(nameOfBlock(engine, mebibyte, "r-x"), "JIT code?");
    EXPECT_EQ(nameOfBlock("", mebibyte, "r-x"), "Private") << "a file that a BSD core does not name";
    EXPECT_EQ(nameOfBlock(code + "1fff0000-20000000 rw-p 10000 08:01 2 /bin/app\n", mebibyte, "rwx"), "Private")
        << ".bss under an old kernel";
    EXPECT_EQ(nameOfBlock("", mebibyte, "rwx", "7ffc00000000-7ffc00021000 rwxp 0 00:00 0 [stack]"), "Private");
    EXPECT_EQ(nameOfBlock("1fff0000-20000000 r-xp 0 08:01 1 /usr/bin/node\n", 2 * mebibyte, "r-x",
                          "20200000-20210000 r-xp 210000 08:01 1 /usr/bin/node"),
              "Private")
        << "code that was moved onto huge pages";
}

TEST(Names, OnWindows) {
    CaptureInfo info = windows32(false);
    info.usage.threadCount = 0;
    const CapturePtr capture =
        withNames(WindowsLayout(info)
                      .allocate(0x1000000, {{mebibyte}, {page, {.read = true}}, {31 * mebibyte - page}}, Kind::Mapped)
                      .allocate(0x4000000, {{mebibyte - 3 * page},
                                            {page, {.read = true, .write = true, .guard = true}},
                                            {2 * page, readWrite}})
                      .allocate(0x5000000, {{mebibyte, {.read = true, .write = true, .writeCombine = true}}})
                      .allocate(0x6000000, {{page, readWrite}, {32 * mebibyte - page}}, Kind::Mapped)
                      .finish());
    EXPECT_EQ(nameAt(capture, 0x1000000), "Control Flow Guard bitmap?");
    EXPECT_EQ(regionAt(*capture, 0x1000000).role, Role::System);
    EXPECT_EQ(nameAt(capture, 0x4000000), "Stack with no live thread?");
    EXPECT_EQ(nameAt(capture, 0x5000000), "GPU memory?");
    EXPECT_EQ(nameAt(capture, 0x6000000), "Shareable") << "the bitmap is never writable";
}

} // namespace
} // namespace fragscope::test
