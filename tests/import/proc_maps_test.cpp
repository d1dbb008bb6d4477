#include "tests/support/generators.h"

namespace fragscope::test {
namespace {

constexpr std::string_view smaps = R"(00400000-00500000 r-xp 00001000 103:1d 77          /opt/My App/run (1)
Size:               1024 kB
Rss:                 100 kB
Pss_Dirty:           999 kB
Shared_Clean:         60 kB
Shared_Dirty:          8 kB
Private_Clean:        20 kB
Private_Dirty:        12 kB
Anonymous:            12 kB
AnonHugePages:         0 kB
FilePmdMapped:        64 kB
Swap:                  4 kB
SwapPss:             999 kB
Locked:               16 kB
THPeligible:		0
VmFlags: rd ex mr ac
00600000-00800000 rw-s 00000000 00:01 5            /dev/zero (deleted)
Rss:                   0 kB
Shared_Hugetlb:     2048 kB
VmFlags: rd wr sh
00900000-00901000 rw-p 00000000 00:00 0 
Rss:                   4 kB
VmFlags: rd wr gd nr
)";

TEST(ProcMaps, ReadsEveryField) {
    const ProcMaps maps = parseMaps(smaps);
    ASSERT_EQ(maps.mappings.size(), 3);
    const Mapping& first = maps.mappings[0];
    EXPECT_EQ(first.range, (Range{0x400000, 0x500000}));
    EXPECT_EQ(formatProtection(first.protection), "r-x");
    EXPECT_EQ(first.offset, 0x1000);
    EXPECT_EQ(maps.backingOf(first).name, "/opt/My App/run (1)");
    EXPECT_EQ(maps.backingOf(first).inode, 77);
    EXPECT_TRUE(maps.mappings[1].shared);
    EXPECT_TRUE(maps.mappings[2].isNameless());
    EXPECT_TRUE(maps.mappings[2].growsDown);
}

TEST(ProcMaps, SumsTheCounters) {
    const ProcMaps maps = parseMaps(smaps);
    const std::array<Bytes, 8> expected{100, 32, 68, 20, 4, 16, 64, 1024};
    for (std::size_t i = 0; i < expected.size(); ++i) {
        EXPECT_EQ(maps.counters[0][allOf<Counter>()[i]], expected[i] * kibibyte) << enumNames<Counter>[i];
    }
    EXPECT_EQ(maps.counters[0][Counter::HugeBlank], std::nullopt) << "smaps does not say";
    EXPECT_EQ(maps.counters[1][Counter::Resident], 2 * mebibyte) << "hugetlbfs pages are resident";
    EXPECT_EQ(maps.counters[1][Counter::Charged], 2 * mebibyte) << "shared anonymous memory is charged";
    EXPECT_EQ(maps.counters[2][Counter::Charged], 0);
    EXPECT_EQ(maps.counters[2][Counter::Swapped], 0) << "every mapping has the keys of the first";
}

RC_GTEST_PROP(ProcMaps, GivesTheSameHoweverTheTextIsCutUp, ()) {
    ProcMapsParser parser;
    for (std::string_view rest = smaps; !rest.empty();) {
        const std::size_t length = anyBetween(1, std::min<std::size_t>(rest.size(), 90));
        valueOf(parser.feed(rest.substr(0, length)));
        rest.remove_prefix(length);
    }
    const CapturePtr capture = valueOf(linuxCapture(someInfo(), valueOf(std::move(parser).finish()), {}));
    RC_ASSERT(spellOut(*capture) == spellOut(*valueOf(linuxCapture(someInfo(), parseMaps(smaps), {}))));
}

TEST(ProcMaps, ALaterLineWinsWhereLinesOverlap) {
    const ProcMaps maps = parseMaps(R"(
1000-3000 r--p 0 00:00 0
Rss: 8 kB
3000-4000 rw-p 0 00:00 0
Rss: 4 kB
2000-6000 rw-p 0 00:00 0
Rss: 16 kB)");
    ASSERT_EQ(maps.mappings.size(), 2);
    EXPECT_EQ(maps.mappings[0].range, (Range{0x1000, 0x2000}));
    EXPECT_EQ(maps.mappings[1].range, (Range{0x2000, 0x6000}));
    EXPECT_EQ(maps.counters[1][Counter::Resident], 16 * kibibyte);

    const CapturePtr capture = valueOf(linuxCapture(someInfo(), maps, {}));
    EXPECT_EQ(capture->counter(1, Counter::Resident), 4 * kibibyte) << "no more than the trimmed size";
    EXPECT_EQ(capture->info().warnings.size(), 1);
}

TEST(ProcMaps, NamesTheLineThatItCannotRead) {
    ProcMapsParser parser;
    EXPECT_EQ(errorOf(parser.feed("1000-2000 r--p 0 00:00 0\n2000-3000 r--p\n")),
              R"(line 2, "2000-3000 r--p", is not a mapping)");
}

} // namespace
} // namespace fragscope::test
