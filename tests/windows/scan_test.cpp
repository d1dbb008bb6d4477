#include "engine/analysis/space/free_space.h"
#include "engine/analysis/usage/summary.h"
#include "engine/model/naming.h"
#include "engine/os/windows/system.h"
#include "engine/scan/scan.h"
#include "tests/support/captures.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

/// As tests/targets/CMakeLists.txt links it.
constexpr Address knownBase = 0x30000000;

std::string labelAt(const Capture& capture, Address address) {
    return capture.text(regionAt(capture, address).label);
}

ListedProcess listed(Pid pid) {
    const auto all = valueOf(listProcesses());
    const auto found = std::ranges::find(all, pid, [](const ListedProcess& p) { return p.process.pid; });
    return found == all.end() ? ListedProcess{} : *found;
}

class WindowsScan : public testing::TestWithParam<int> {
protected:
    Scratch scratch;
    Target target{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Bits, WindowsScan, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(WindowsScan, KnowsTheProcessAndItsOwnCeiling) {
    const CapturePtr capture = target.scan();
    EXPECT_TRUE(tilesItsSpace(*capture));
    EXPECT_EQ(capture->process().os, Os::Windows);
    EXPECT_EQ(capture->process().bits, GetParam());
    EXPECT_EQ(capture->process().name, fmt::format("target{}.exe", GetParam()));
    EXPECT_EQ(capture->process().largeAddressAware, GetParam() == 64);
    EXPECT_EQ(capture->limits().ceiling, target.ask("top").at(0) + 1);
}

TEST(WindowsCeiling, IsFourGibibytesForALargeAddressAwareProgram) {
    Target target(32, "-large");
    const CapturePtr capture = target.scan();
    EXPECT_EQ(capture->process().largeAddressAware, true);
    EXPECT_EQ(capture->limits().ceiling, 0xffff0000);
    EXPECT_EQ(capture->limits().ceiling, target.ask("top").at(0) + 1);
}

TEST_P(WindowsScan, TellsReservedFromCommittedWithinOneAllocation) {
    const Range reservation = target.map(16 * mebibyte, "---");
    const Range committed{reservation.start + mebibyte, reservation.start + 2 * mebibyte};
    target.ask("protect {} {} rw-", committed.start, committed.size());
    const CapturePtr capture = target.scan();
    const Region& region = regionAt(*capture, committed.start);
    EXPECT_EQ(regionAt(*capture, reservation.start).state, State::Reserved);
    EXPECT_EQ(region.range, committed);
    EXPECT_EQ(region.state, State::Committed);
    EXPECT_EQ(region.protection, parseProtection("rw-"));
    EXPECT_EQ(region.allocationProtection, Protection{});
    EXPECT_EQ(capture->rangeOf(capture->allocationOf(capture->regionAt(committed.start))), reservation);
}

TEST_P(WindowsScan, ASmallAllocationStrandsTheRestOfItsSixtyFourKibibytes) {
    const Range small = target.map(page);
    const CapturePtr capture = target.scan();
    ASSERT_TRUE(regionAt(*capture, small.end).isFree());
    EXPECT_EQ(freeBlockAt(*capture, capture->regionAt(small.end)).unusable, 60 * kibibyte);
}

TEST_P(WindowsScan, NamesADllAtItsKnownBaseByItsUnicodePath) {
    const Target::Library library =
        target.loadLibrary(scratch.write("größe 日本語.dll", readFile(target.libraryPath())));
    const CapturePtr capture = target.scan();
    const Module* const module = capture->moduleAt(library.code);
    ASSERT_TRUE(module);
    EXPECT_EQ(module->range.start, knownBase);
    EXPECT_EQ(module->preferredBase, knownBase);
    EXPECT_EQ(module->aslr, false);
    EXPECT_FALSE(module->isSystem);
    EXPECT_EQ(capture->text(module->path), library.path);
    EXPECT_EQ(capture->text(module->version), FRAGSCOPE_VERSION ".0");
    EXPECT_EQ(capture->text(module->company), "The fragscope authors");
    EXPECT_EQ(capture->text(module->description), "A library for the tests");
    EXPECT_EQ(capture->text(regionAt(*capture, library.base).section), "headers");
    for (const Region& region : capture->regions()) {
        EXPECT_THAT(capture->text(region.section), testing::Not(testing::StartsWith("/"))) << "a long name's offset";
    }
    EXPECT_EQ(capture->text(regionAt(*capture, library.code).section), ".text");
    // Only MinGW's own linker keeps zeroed data apart.
    EXPECT_THAT(capture->text(regionAt(*capture, library.zeroedData + mebibyte).section),
                testing::AnyOf(".bss", ".data"));
}

TEST_P(WindowsScan, ADllThatWasMovedKeepsItsPreferredBase) {
    target.loadLibrary();
    const Target::Library second = target.loadLibrary(scratch.write("second.dll", readFile(target.libraryPath())));
    const CapturePtr capture = target.scan();
    EXPECT_NE(second.base, knownBase);
    EXPECT_EQ(capture->moduleAt(second.base)->preferredBase, knownBase);
}

TEST_P(WindowsScan, FindsSystemDllsAndImagesThatTheLoaderDoesNotList) {
    const Address byHand = target.ask(R"(image "{}")", target.libraryPath()).at(0);
    const CapturePtr capture = target.scan();
    ASSERT_TRUE(capture->moduleAt(byHand));
    EXPECT_EQ(ownerAt(*capture, byHand), target.libraryPath());
    const auto kernel = std::ranges::find(capture->modules(), "kernel32.dll", [&](const Module& m) {
        return fileName(capture->text(m.path), Os::Windows);
    });
    ASSERT_NE(kernel, capture->modules().end());
    EXPECT_TRUE(kernel->isSystem);
}

TEST_P(WindowsScan, TellsAMappedFileFromSharedMemory) {
    const std::string path = scratch.write("données.bin", std::string(3 * page, 'x'));
    const Address file = target.ask(R"(file "{}")", path).at(0);
    const Address shared = target.ask("shared {}", mebibyte).at(0);
    const CapturePtr capture = target.scan();
    EXPECT_EQ(typeOf(regionAt(*capture, file)), Type::MappedFile);
    EXPECT_EQ(ownerAt(*capture, file), path);
    EXPECT_EQ(typeOf(regionAt(*capture, shared)), Type::Shareable);
}

TEST_P(WindowsScan, NamesStacksTebsThePebAndHeaps) {
    const std::vector<Address> thread = target.ask("thread");
    const std::vector<Address> heaps = target.ask("heaps");
    const CapturePtr capture = target.scan();
    EXPECT_EQ(labelAt(*capture, thread.at(1)), fmt::format("stack of thread {}", thread.at(0)));
    EXPECT_EQ(labelAt(*capture, thread.at(2)), fmt::format("TEB of thread {}", thread.at(0)));
    EXPECT_EQ(labelAt(*capture, heaps.at(0)), "process heap");
    EXPECT_EQ(labelAt(*capture, heaps.at(1)), fmt::format("heap {:#x}", heaps.at(1)));
    EXPECT_THAT(spellOut(*capture), HasSubstr(fmt::format("'guard of thread {}'", thread.at(0))));
    EXPECT_THAT(spellOut(*capture), HasSubstr("'PEB'"));
}

TEST_P(WindowsScan, LeavesAGuardPageArmed) {
    const Range guard = target.map(page, "rw-+guard");
    target.scan();
    EXPECT_EQ(regionAt(*target.scan(), guard.start).protection, parseProtection("rw-+guard"));
}

TEST_P(WindowsScan, ATargetThatAllocatesConstantlyGivesWholeCaptures) {
    const Range kept = target.map(mebibyte);
    target.ask("churn");
    for (int i = 0; i < 20; ++i) {
        const CapturePtr capture = target.scan(Detail::Layout);
        ASSERT_TRUE(tilesItsSpace(*capture));
        ASSERT_EQ(regionAt(*capture, kept.start).range, kept);
    }
}

// The target is killed before the scan. Under Wine, killing it during a scan can hang the scan.
TEST_P(WindowsScan, ATargetThatHasDiedIsAnErrorAndNotAShortMap) {
    target.kill();
    Progress progress;
    EXPECT_EQ(errorOf(scanProcess({target.pid()}, progress)), fmt::format("Process {} has exited.", target.pid()));
}

TEST_P(WindowsScan, IsListedWithItsWindowsTitle) {
    target.ask(R"(window "Ünsaved 文書")");
    const ListedProcess entry = listed(target.pid());
    EXPECT_EQ(entry.windowTitle, "Ünsaved 文書");
    EXPECT_EQ(entry.process.bits, GetParam());
    EXPECT_NE(entry.process.user, "");
    EXPECT_TRUE(entry.readable);
    EXPECT_TRUE(entry.process.isSameAs(target.scan()->process()));
}

TEST(WindowsAccess, ARefusalSaysWhy) {
    Target target;
    target.ask("deny");
    // Without the debug privilege, as an ordinary user is.
    HANDLE token = nullptr;
    ::OpenProcessToken(::GetCurrentProcess(), TOKEN_ADJUST_PRIVILEGES, &token);
    TOKEN_PRIVILEGES privileges{.PrivilegeCount = 1, .Privileges = {{.Attributes = SE_PRIVILEGE_REMOVED}}};
    ::LookupPrivilegeValueW(nullptr, SE_DEBUG_NAME, &privileges.Privileges[0].Luid);
    ::AdjustTokenPrivileges(Handle(token).get(), FALSE, &privileges, 0, nullptr, nullptr);

    Progress progress;
    const std::string error = errorOf(scanProcess({target.pid()}, progress));
    EXPECT_THAT(error, HasSubstr("was denied"));
    EXPECT_THAT(error, HasSubstr("administrator"));
    EXPECT_FALSE(listed(target.pid()).readable);
}

// Wine gives the working set of the calling process only.
TEST(WindowsWorkingSet, CountsTheTouchedPagesOfThisProcess) {
    auto* const block =
        static_cast<volatile char*>(::VirtualAlloc(nullptr, 16 * page, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
    for (const Bytes index : {0, 3, 9}) {
        block[index * page] = 1;
    }
    const CapturePtr capture = scanned(::GetCurrentProcessId());
    const Counters counters = capture->counters(capture->regionAt(toAddress(const_cast<char*>(block))));
    EXPECT_EQ(counters[Counter::Resident], 3 * page);
    EXPECT_EQ(counters[Counter::Private], 3 * page);
    EXPECT_EQ(counters[Counter::Swapped], std::nullopt);
}

} // namespace
} // namespace fragscope::test
