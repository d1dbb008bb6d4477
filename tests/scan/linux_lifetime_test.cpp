#include "engine/scan/scan.h"
#include "tests/support/captures.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>
#include <unistd.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

Result<CapturePtr> tryScan(const ScanRequest& request) {
    Progress progress;
    return scanProcess(request, progress);
}

std::optional<ListedProcess> listed(Pid pid) {
    const auto all = valueOf(listProcesses());
    const auto found = std::ranges::find(all, pid, [](const ListedProcess& p) { return p.process.pid; });
    return found == all.end() ? std::nullopt : std::optional(*found);
}

class LinuxLifetime : public testing::TestWithParam<int> {
protected:
    Target target{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Bits, LinuxLifetime, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(LinuxLifetime, SeesAProcessWhoseFirstThreadHasEnded) {
    const Range block = target.map(mebibyte);
    const Target::Library library = target.loadLibrary();
    target.ask("end-first-thread");
    const CapturePtr capture = target.scan();
    EXPECT_TRUE(regionAt(*capture, block.start).isUsed());
    EXPECT_EQ(capture->process().pid, target.pid());
    EXPECT_TRUE(capture->moduleAt(library.code));
    EXPECT_TRUE(listed(target.pid()));
}

TEST_P(LinuxLifetime, IsListedAsItIsScanned) {
    target.ask(R"(name "a) b (c")");
    const ListedProcess entry = listed(target.pid()).value_or(ListedProcess{});
    const CapturePtr capture = target.scan();
    EXPECT_EQ(entry.process.name, "a) b (c");
    EXPECT_EQ(entry.process, capture->process());
    EXPECT_TRUE(entry.readable);
    EXPECT_GT(entry.residentBytes, 0);
    EXPECT_GT(entry.virtualBytes, entry.residentBytes);
}

TEST(LinuxScan, AZombieHasExited) {
    const Target target;
    target.kill();
    EXPECT_EQ(tryScan({target.pid()}).error().cause, Cause::TargetGone);
    EXPECT_FALSE(listed(target.pid()));
}

TEST(LinuxScan, AReusedPidIsNotTheTarget) {
    const Target target;
    const std::uint64_t startTime = target.scan()->process().startTime.value_or(0);
    EXPECT_EQ(tryScan({target.pid(), Detail::Layout, startTime - 1}).error().cause, Cause::TargetGone);
}

TEST(LinuxScan, AThreadIdPointsToItsProcess) {
    Target target;
    const auto thread = static_cast<Pid>(target.ask("thread {}", page).at(0));
    EXPECT_THAT(errorOf(tryScan({thread})), HasSubstr(fmt::format("is a thread of process {}", target.pid())));
}

TEST(LinuxScan, CanBeCancelled) {
    const Target target;
    Progress progress;
    progress.cancel();
    EXPECT_EQ(scanProcess({target.pid()}, progress).error().cause, Cause::Cancelled);
}

TEST(LinuxScan, ARefusedPermissionSaysHowToGetIt) {
    Target target;
    target.ask("undumpable");
    constexpr uid_t nobody = 65534;
    const bool wasRoot = geteuid() == 0;
    ASSERT_TRUE(!wasRoot || seteuid(nobody) == 0);
    const auto capture = tryScan({target.pid()});
    const auto entry = listed(target.pid());
    ASSERT_TRUE(!wasRoot || seteuid(0) == 0);

    ASSERT_FALSE(capture);
    EXPECT_EQ(capture.error().cause, Cause::Denied);
    EXPECT_THAT(capture.error().advice, HasSubstr("sudo fragscope-cli capture"));
    EXPECT_TRUE(entry && !entry->readable);
}

} // namespace
} // namespace fragscope::test
