#include "engine/base/text.h"
#include "tests/import/imports.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(VmmapCsv, HasBlocksNamesAndCounters) {
    const CapturePtr capture = imported(sample("vmmap.csv"));
    EXPECT_THAT(rowsOf(*capture), ElementsAre("100000-1fe000 reserved stack ---: stack of thread 816",
                                              "1fe000-1ff000 committed stack rw-+guard: guard of thread 816",
                                              "1ff000-200000 committed stack rw-: stack of thread 816",
                                              R"(400000-401000 committed image r-- C:\apps, new\app.exe)",
                                              R"(401000-403000 committed image rwx+copy C:\apps, new\app.exe)",
                                              "500000-604f34 committed heap rw-: managed heap: Gen2",
                                              "604f34-700000 reserved heap ---: managed heap: GC",
                                              "7ffe0000-7fff0000 committed private r--: shared user data"));
    EXPECT_EQ(capture->process().pid, 812);
    EXPECT_EQ(capture->process().bits, 32);
    EXPECT_EQ(capture->text(regionAt(*capture, 0x401000).section), ".text");
    EXPECT_EQ(capture->modules().at(0).aslr, true);
    EXPECT_EQ(capture->counter(capture->regionAt(0x500000), Counter::Resident), 16 * kibibyte);
}

TEST(VmmapCsv, InAnyLocaleAndAfterASpreadsheet) {
    const std::string clean = sample("vmmap.csv");
    const std::string expected = spellOut(*imported(clean));
    const auto grouped = [&](const std::string& separator) {
        return replaced(replaced(clean, "1,0", "1" + separator + "0"), "2,0", "2" + separator + "0");
    };
    for (const char* const separator : {".", " ", "'", "’", "\u00a0", "\u202f", "\xa0", ""}) {
        EXPECT_EQ(spellOut(*imported(grouped(separator))), expected) << separator;
    }
    for (const char* const delimiter : {";", "\t"}) {
        const std::string bare = replaced(replaced(replaced(grouped("."), "\",", delimiter), "\"  ", ""), "\"", "");
        EXPECT_EQ(spellOut(*imported(bare)), expected) << delimiter;
    }
}

TEST(VmmapCsv, AFractionIsNotTakenForThousands) {
    const CapturePtr capture =
        imported(edited(sample("vmmap.csv"), R"("Private Data","64")", R"("Private Data","1,02")"));
    EXPECT_THAT(warningText(*capture), HasSubstr("Line 18 looks like a region"));
    EXPECT_EQ(regionAt(*capture, 0x7ffe0000).state, State::Unknown);
}

TEST(VmmapCsv, AReservationAbove2GiBShowsALargeAddressSpaceUnlessItIsTheFence) {
    const auto ceilingWith = [](const std::string& start, const std::string& size) {
        return imported(sample("vmmap.csv") + start + ",Private Data," + size + ",,,,,,,,1,Reserved,\n")
            ->limits()
            .ceiling;
    };
    EXPECT_EQ(ceilingWith("90000000", "1024"), 0xffff0000);
    EXPECT_EQ(ceilingWith("7FFF0000", "2097152"), 0x7fff0000);
}

TEST(VmmapXml, ABlockBelowItsImageIsLeftOut) {
    const CapturePtr capture = imported(R"(<root><Snapshots><Snapshot><MemoryRegions>
        <Region Address="4194304" Size="8192" Commit="8192" Protection="32" UseType="2" Details="app.exe">
          <Region Address="65536" Size="4096" Commit="4096" Protection="4" Details=".data"/>
        </Region></MemoryRegions></Snapshot></Snapshots></root>)");
    const Region& image = capture->regionHolding(0x400000);
    EXPECT_EQ(image.range, (Range{0x400000, 0x402000}));
    EXPECT_EQ(image.section, StringId());
}

TEST(VmmapXml, HasACaptureForEachSnapshot) {
    const Imported file = valueOf(tryImport(sample("vmmap.mmp")));
    ASSERT_EQ(file.captures.size(), 2);
    EXPECT_EQ(file.captures[0]->limits().ceiling, 0x7fff0000);
    const Capture& last = *file.captures[1];
    EXPECT_THAT(rowsOf(last),
                ElementsAre("10000-12000 committed heap rw-: heap 1", "12000-14000 reserved heap ---: heap 1",
                            R"(400000-402000 committed image r-x C:\R&D\app.exe)",
                            "80010000-80020000 committed private rw-"));
    EXPECT_EQ(last.limits().ceiling, 0xffff0000);
    EXPECT_EQ(last.process().name, "app.exe");
    EXPECT_EQ(last.counter(last.regionAt(0x10000), Counter::Resident), 4 * kibibyte);
}

TEST(VmmapXml, CutShortNamesTheLine) {
    const std::string text = sample("vmmap.mmp");
    EXPECT_THAT(errorOf(tryImport(text.substr(0, text.find("Page Table")))),
                HasSubstr("line 12 is not well-formed XML"));
}

TEST(WindbgAddress, AWholeTableNeedsNoGuess) {
    const Imported file = valueOf(tryImport(sample("address.txt")));
    const Capture& capture = *file.captures.back();
    EXPECT_THAT(rowsOf(capture), ElementsAre("100000-1fe000 reserved stack ---: stack of thread 816",
                                             "1fe000-1ff000 committed stack rw-+guard: guard of thread 816",
                                             "1ff000-200000 committed stack rw-: stack of thread 816",
                                             "200000-400000 committed heap rw-: heap 0x200000",
                                             R"(400000-401000 committed image r-- C:\my apps\app.exe)",
                                             R"(401000-403000 committed image r-x C:\my apps\app.exe)",
                                             "7ffe0000-7fff0000 committed shareable r--: shared user data"));
    EXPECT_EQ(capture.process().pid, 812);
    EXPECT_EQ(capture.modules().at(0).range, (Range{0x400000, 0x403000}));
    EXPECT_THAT(capture.info().warnings, IsEmpty());
    EXPECT_FALSE(file.inferred);
}

TEST(WindbgAddress, TheOlderTableHasOtherMarks) {
    const std::string older = replaced(replaced(replaced(sample("address.txt"), "\n+", "\n*"), "\n    ", "\n|-"),
                                       "~0; 32c.330", "32c.330; ~0");
    EXPECT_EQ(spellOut(*imported(older)), spellOut(*imported(sample("address.txt"))));
}

TEST(WindbgAddress, TheOldestHasSizesAndALineForEachField) {
    const CapturePtr capture = imported(sample("address-old.txt"));
    EXPECT_THAT(rowsOf(*capture), ElementsAre(R"(400000-401000 committed image r-- C:\my apps\app.exe)",
                                              R"(401000-403000 committed image r-x C:\my apps\app.exe)"));
    EXPECT_EQ(capture->modules().size(), 1);
}

TEST(WindbgAddress, AFieldAfterANewHeaderBelongsToNoRow) {
    const std::string text = sample("address-old.txt") + "BaseAddr EndAddr+1 RgnSize\nState 00001000 MEM_COMMIT\n";
    EXPECT_EQ(rowsOf(*imported(text)), rowsOf(*imported(sample("address-old.txt"))));
}

TEST(WindbgAddress, TheGapsOfAFilteredListAreUnknown) {
    const CapturePtr capture = imported("10000000 10001000 1000 MEM_PRIVATE MEM_COMMIT PAGE_READWRITE <unknown>\n");
    EXPECT_THAT(rowsOf(*capture), ElementsAre("0-10000000 unknown", "10000000-10001000 committed private rw-",
                                              "10001000-7fff0000 unknown"));
    EXPECT_THAT(warningText(*capture), HasSubstr("may have been filtered"));
}

TEST(WindbgAddress, AWow64ProcessIsCutAtItsOwnCeiling) {
    const CapturePtr capture = imported(
        "+ 0`00000000 0`00100000 0`00100000 MEM_FREE PAGE_NOACCESS Free\n"
        "+ 0`00100000 0`00200000 0`00100000 MEM_PRIVATE MEM_COMMIT PAGE_READWRITE Stack32 [~0; 32c.330]\n"
        "+ 0`00200000 0`ffff0000 0`ffdf0000 MEM_FREE PAGE_NOACCESS Free\n"
        "+ 7ff8`00000000 7ff8`00001000 0`00001000 MEM_IMAGE MEM_COMMIT PAGE_READONLY Image [n; \"ntdll.dll\"]\n");
    EXPECT_EQ(capture->process().bits, 32);
    EXPECT_EQ(capture->limits().ceiling, 0xffff0000);
    EXPECT_TRUE(knowsFreeSpace(*capture));
    EXPECT_THAT(capture->info().kernelRanges, ElementsAre(Range{0x7ff800000000, 0x7ff800001000}));
}

TEST(WindbgAddress, OfALinuxCoreHasHolesWithNoState) {
    const CapturePtr capture = imported(sample("address-core.txt"));
    EXPECT_EQ(capture->process().os, Os::Linux);
    EXPECT_TRUE(knowsFreeSpace(*capture));
    const std::string text = sample("address-core.txt");
    EXPECT_FALSE(knowsFreeSpace(*imported(text.substr(0, text.find("+     5555`55559000")))));
    EXPECT_EQ(rowsOf(*capture).size(), 3);
    EXPECT_EQ(capture->modules().at(0).range, (Range{0x555555554000, 0x555555559000}));
}

TEST(HsErr, OnWindowsHasOnlyModulesAndStacks) {
    const CapturePtr capture = imported(sample("hs_err-windows.txt"));
    EXPECT_THAT(rowsOf(*capture), Contains(R"(400000-433000 committed image ? C:\Program Files\Java\bin\java.exe)"));
    EXPECT_THAT(rowsOf(*capture), Contains("3c00000-3c50000 reserved stack ?: stack of thread 816"));
    EXPECT_FALSE(knowsFreeSpace(*capture));
    EXPECT_TRUE(capture->modules().at(1).isSystem);
    EXPECT_EQ(failedSizeIn(*capture), 32756);
    EXPECT_EQ(capture->limits().commit, 4 * gibibyte);
    EXPECT_EQ(capture->info().usage.commit, 3 * gibibyte);
}

} // namespace
} // namespace fragscope::test
