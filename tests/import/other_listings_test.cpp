#include "engine/analysis/names/names.h"
#include "engine/analysis/usage/memory_wording.h"
#include "engine/analysis/usage/summary.h"
#include "engine/base/text.h"
#include "engine/source/file_source.h"
#include "tests/import/imports.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

TEST(Pmap, ColumnsGoByTheirHeadings) {
    const std::string toybox = sample("pmap-toybox.txt");
    const std::string busybox =
        replaced(replaced(replaced(toybox, "r-x--", "r-xp"), "rw---", "rw-p"), "[anon]", "[ anon ]");
    for (const std::string& text : {toybox, busybox, busybox.substr(busybox.find("0000555"))}) {
        const Summary summary = summarize(*imported(text));
        EXPECT_EQ(summary.readings[Gauge::Proportional], 1040 * kibibyte);
        EXPECT_EQ(summary.readings[Gauge::Swapped], 256 * kibibyte);
        EXPECT_EQ(summary.figures.resident, std::nullopt);
        EXPECT_EQ(summary.figures.used, 4236 * kibibyte);
        EXPECT_TRUE(summary.figures.knowsLayout());
    }
    EXPECT_EQ(imported(toybox)->process().pid, 812);
    EXPECT_FALSE(imported(toybox.substr(toybox.find("0000555")))->hasCounters()) << "they could be RSS or PSS";
}

TEST(VmmapText, IsTheSameAsItsCsv) {
    EXPECT_EQ(spellOut(*imported(sample("vmmap.txt"))), spellOut(*imported(sample("vmmap.csv"))));
}

TEST(MacVmmap, HasItsRegionsAndCounters) {
    const CapturePtr capture = imported(sample("macos-vmmap.txt"));
    EXPECT_EQ(capture->process().name, "Sketch Pad");
    EXPECT_EQ(capture->process().os, Os::MacOs);
    EXPECT_EQ(capture->modules().size(), 1);
    EXPECT_THAT(rowsOf(*capture),
                testing::IsSupersetOf({"110000000-110100000 committed mapped file r-- /Library/Fonts/Big.ttf",
                                       "140000000-148000000 committed heap rw-: MALLOC_LARGE",
                                       "150000000-150010000 committed private rw-: CG raster data"}));
    const Summary summary = summarize(*capture);
    EXPECT_EQ(summary.figures.regionCount, 6) << "a submap only holds other rows";
    EXPECT_EQ(summary.figures.resident, 96 * mebibyte + 288 * kibibyte);
    EXPECT_EQ(summary.readings[Gauge::Swapped], 8 * mebibyte);
    const CapturePtr inPages =
        imported(edited(sample("macos-vmmap.txt"), "128.0M  96.0M  96.0M  8192K", "8192 6144 6144 512"));
    EXPECT_EQ(summarize(*inPages).figures.resident, summary.figures.resident);
}

TEST(MacVmmap, A32BitProcessEndsAt4GiBUnlessItsRowsLieAbove) {
    const std::string title = "Output report format:  2.4  -- 32-bit process\n";
    const CapturePtr narrow = imported(title + "MALLOC_LARGE 00100000-00200000 [ 1024K 4K 4K 0K] rw-/rwx SM=PRV\n");
    EXPECT_EQ(narrow->process().bits, 32);
    EXPECT_EQ(narrow->limits().ceiling, 4 * gibibyte);
    EXPECT_EQ(imported(edited(sample("macos-vmmap.txt"), "64-bit", "32-bit"))->process().bits, 64);
}

TEST(WindbgSummary, HasTotalsAndNoLayoutInBothForms) {
    const std::string old = "-------------------- Usage SUMMARY --------------------------\n"
                            "   60000000 ( 1572864) : 75.00%   100.00%    : RegionUsageIsVAD\n"
                            "   1fff0000 (  524224) : 25.00%    00.00%    : RegionUsageFree\n"
                            "------------------- State SUMMARY --------------------------\n"
                            "   40000000 ( 1048576) : 50.00%   : MEM_COMMIT\n"
                            "Largest free region: Base 60000000 - Size 01800000 (24576 KB)\n";
    for (const std::string& text : {sample("address-summary.txt"), old}) {
        const CapturePtr capture = imported(text);
        EXPECT_EQ(capture->process().bits, 32);
        EXPECT_TRUE(
            summarize(*capture).figures ==
            (Figures{
                .used = 1536 * mebibyte, .committed = gibibyte, .free = 0x1fff0000, .largestFree = 24 * mebibyte}));
    }
    EXPECT_TRUE(knowsFreeSpace(*imported(sample("address-summary.txt") + "0:000> !address\n" + sample("address.txt"))))
        << "a table in the same text is preferred";
}

TEST(NativeMemoryTracking, LeadsWithItsLargestCategory) {
    const CapturePtr capture = imported(sample("nmt.txt"));
    EXPECT_EQ(capture->process().pid, 812);
    EXPECT_EQ(leadOf(*capture, summarize(*capture), nullptr).whole(),
              R"(400 MiB is committed. Of that, 75% is "Other" (usually direct buffers) and 16% is "Java Heap".)");
    EXPECT_EQ(summarize(*capture).figures.resident, std::nullopt);
    EXPECT_EQ(summarize(*imported(edited(sample("nmt.txt"), "=409600KB", "=400MB +3MB"))).figures.committed,
              400 * mebibyte);
}

TEST(Bionic, NamesEachStackAfterItsThread) {
    const CapturePtr capture = imported("7000000000-7000001000 ---p 00000000 00:00 0 [anon:thread stack guard]\n"
                                        "7000001000-7000100000 rw-p 00000000 00:00 0 [anon:stack_and_tls:815]\n"
                                        "7000200000-7000208000 rw-p 00000000 00:00 0 [anon:thread signal stack]\n");
    EXPECT_EQ(regionAt(*capture, 0x7000000000).role, Role::Guard);
    EXPECT_EQ(regionAt(*capture, 0x7000001000).threadId, 815);
    EXPECT_EQ(regionAt(*capture, 0x7000200000).role, Role::None);
}

TEST(GoHeap, IsNotWhateverLiesAtItsAddressOnArm) {
    const auto labelWith = [](const std::string& rows) {
        const CapturePtr capture = withNames(imported(rows));
        return capture->text(regionAt(*capture, 0x4000000000).label);
    };
    const std::string arena = "4000000000-4000400000 rw-p 0 00:00 0\n4000400000-4004000000 ---p 0 00:00 0\n";
    const std::string armStack = "fffffffdf000-1000000000000 rw-p 0 00:00 0 [stack]\n";
    EXPECT_EQ(labelWith(arena + armStack), "Go heap");
    EXPECT_NE(labelWith(arena + "7ffffffde000-7ffffffff000 rw-p 0 00:00 0 [stack]\n"), "Go heap");
    EXPECT_NE(labelWith("4000000000-4000001000 ---p 0 00:00 0\n4000001000-4000400000 rw-p 0 00:00 0\n" + armStack),
              "Go heap");
}

Result<Source> opened(const std::string& bytes) {
    Progress progress;
    return readBytes(bytes, "it", {}, progress);
}

TEST(Compressed, OpensAsTheFileInside) {
    const std::string expected = spellOut(*imported(sample("maps.txt")));
    for (const char* const name : {"maps.gz", "maps.xz", "maps.zst", "maps.lz4", "maps.zip", "maps.zst.zip"}) {
        const std::string bytes = sample(std::string("packed/") + name);
        EXPECT_EQ(spellOut(*valueOf(opened(bytes)).captures.back()), expected) << name;
        EXPECT_FALSE(opened(bytes.substr(0, 150))) << name << " was cut short";
    }
}

TEST(Compressed, SaysWhyItIsRefused) {
    EXPECT_THAT(opened(sample("packed/two.zip")).error().message, HasSubstr("more than one file"));
    // One frame after another, each of 64 MiB of text.
    std::string endless;
    for (int i = 0; i < 9; ++i) {
        endless += sample("packed/lines.zst");
    }
    EXPECT_THAT(opened(endless).error().message, HasSubstr("more than 512 MiB"));
}

} // namespace
} // namespace fragscope::test
