#include "engine/analysis/usage/summary.h"
#include "tests/support/captures.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <future>

namespace fragscope::test {
namespace {

using testing::ElementsAre;

constexpr PageState privatePage{.resident = true};
constexpr PageState sharedPage{.resident = true, .shareable = true};

/// From now on this thread's ioctl calls fail, as PAGEMAP_SCAN does on a kernel before 6.7.
bool refuseIoctl() {
    std::array<sock_filter, 4> program{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 1),
                                        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOTTY),
                                        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
    const sock_fprog filter{program.size(), program.data()};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

/// The parameters are the target's bitness, and whether the kernel seems to lack PAGEMAP_SCAN.
class LinuxPages : public testing::TestWithParam<std::tuple<int, bool>> {
protected:
    CapturePtr scan() const {
        return std::async(std::launch::async,
                          [this] {
                              EXPECT_TRUE(!std::get<bool>(GetParam()) || refuseIoctl());
                              return target.scan(Detail::Pages);
                          })
            .get();
    }

    std::vector<PageRun> runsIn(Range range) const {
        const CapturePtr capture = scan();
        const auto runs = capture->pages()->within(range);
        return {runs.begin(), runs.end()};
    }

    static Range pagesOf(Range block, Bytes first, Bytes count) {
        return {block.start + first * page, block.start + (first + count) * page};
    }
    void touch(Range range) { target.ask("touch {} {}", range.start, range.size()); }

    Target target{std::get<int>(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(Ways, LinuxPages, testing::Combine(testing::ValuesIn(targetWidths()), testing::Bool()),
                         [](const auto& way) {
                             return std::to_string(std::get<int>(way.param)) +
                                    (std::get<bool>(way.param) ? "_pagemap" : "_scan");
                         });

TEST_P(LinuxPages, AreTheOnesThatWereTouched) {
    const Range block = target.map(64 * page);
    const Address sharedStart = target.ask("shared {} rw-", 8 * page).at(0);
    const Range shared{sharedStart, sharedStart + 8 * page};
    for (const Range range : {pagesOf(block, 1, 3), pagesOf(block, 63, 1), pagesOf(shared, 2, 2)}) {
        touch(range);
    }
    target.ask("read {} {}", pagesOf(block, 10, 5).start, 5 * page);
    EXPECT_THAT(runsIn(block),
                ElementsAre(PageRun{pagesOf(block, 1, 3), privatePage}, PageRun{pagesOf(block, 63, 1), privatePage}))
        << "pages that were only read are the shared page of zeros";
    EXPECT_THAT(runsIn(shared), ElementsAre(PageRun{pagesOf(shared, 2, 2), sharedPage}));

    target.ask("protect {} {} ---", block.start, block.size());
    EXPECT_EQ(runsIn(block).size(), 2) << "taking access away frees nothing";
}

TEST_P(LinuxPages, AddUpToTheKernelsCountersAndSamplingChangesNeither) {
    touch(pagesOf(target.map(40 * mebibyte), 100, 9000));
    target.loadLibrary();
    // By the second answer the target has paged in all that it needs for waiting.
    target.ask("touch 0 0");
    const CapturePtr first = scan();
    for (std::size_t i = 0; i < first->regions().size(); ++i) {
        const Region& region = first->regions()[i];
        Bytes resident = 0;
        for (const PageRun& run : first->pages()->within(region.range)) {
            resident += run.range.intersection(region.range).size();
        }
        EXPECT_TRUE(!region.isUsed() || region.role == Role::System || first->counter(i, Counter::Resident) == resident)
            << region.range;
    }
    EXPECT_EQ(*scan()->pages(), *first->pages());
}

TEST_P(LinuxPages, ManyRunsAreAllThere) {
    constexpr Bytes count = 10'000;
    const Range block = target.map(2 * count * page);
    target.ask("touch-every-other {} {}", block.start, block.size());
    EXPECT_EQ(runsIn(block).size(), count);
}

// Were the reservation read page by page, this would take minutes.
TEST_P(LinuxPages, SkipAnEmptyReservation) {
    const Range vast = target.map(std::get<int>(GetParam()) == 32 ? gibibyte : Bytes{1} << 45, "---");
    const Range middle = pagesOf(vast, vast.size() / page / 2, 1);
    target.ask("protect {} {} rw-", middle.start, middle.size());
    touch(middle);
    EXPECT_THAT(runsIn(vast), ElementsAre(PageRun{middle, privatePage}));
}

TEST_P(LinuxPages, HugeOnesAreMarkedAndSampledForZeros) {
    constexpr Bytes size = 64 * mebibyte;
    const Address start = alignUp(target.map(size + 2 * mebibyte).start, 2 * mebibyte);
    target.ask("advise-huge {} {}", start, size);
    for (Address at = start; at < start + size; at += 2 * mebibyte) {
        touch({at, at + 512 * kibibyte});
    }
    const CapturePtr capture = scan();
    const std::size_t region = capture->regionAt(start);
    if (capture->counter(region, Counter::Huge) != size) {
        GTEST_SKIP() << "the kernel gave no transparent huge pages";
    }
    EXPECT_TRUE(capture->regions()[region].wantsHugePages);
    EXPECT_THAT(runsIn({start, start + size}),
                ElementsAre(PageRun{{start, start + size}, {.resident = true, .huge = true}}));
    EXPECT_NEAR(static_cast<double>(capture->counter(region, Counter::HugeBlank).value_or(0)) / size, 0.75, 0.1);
}

} // namespace
} // namespace fragscope::test
