#include "engine/analysis/names/names.h"
#include "engine/analysis/space/fit.h"
#include "engine/analysis/usage/summary.h"
#include "tests/support/captures.h"
#include "tests/support/target.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <random>

namespace fragscope::test {
namespace {

constexpr std::uint32_t seedCount = 6;

class LinuxFit : public testing::TestWithParam<int> {
protected:
    void restart(bool unlimitedStack = false) {
        target.emplace(GetParam());
        if (unlimitedStack) {
            ask("limit stack 0");
            ask("exec once");
        }
        islands.clear();
    }

    template <typename... Arguments>
    std::vector<Address> ask(fmt::format_string<Arguments...> command, Arguments&&... arguments) {
        // NOLINTNEXTLINE(bugprone-unchecked-optional-access): an empty one throws, which fails the test.
        return target.value().ask(command, std::forward<Arguments>(arguments)...);
    }
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): an empty one throws, which fails the test.
    CapturePtr scan() const { return withNames(target.value().scan()); }
    Fit fit(const Request& request) const { return valueOf(fitRequest(*scan(), request)); }

    /// Drops small mappings into every large free block, at places that follow from the seed.
    void scatter(std::uint32_t seed) {
        std::mt19937_64 random(seed);
        const CapturePtr capture = scan();
        const Bytes stride = capture->limits().ceiling / 24;
        for (const Region& region : capture->regions()) {
            const Range room{region.range.start + 2 * mebibyte,
                             region.range.end - std::min(region.range.end, 4 * mebibyte)};
            for (Address at = room.start; region.isFree();) {
                at += alignDown(mebibyte + random() % stride, page);
                const Range island{at, at + (1 + random() % 40) * page};
                if (!room.contains(island)) {
                    break;
                }
                ask("map-at {} {} {}", island.start, island.size(), random() % 2 == 0 ? "rw-" : "r--");
                islands.push_back(island);
            }
        }
    }

    /// The predicted largest request succeeds, and one page more fails.
    void expectExact(bool reserveOnly, std::optional<FitLimit> limit = {}) {
        const Bytes largest = fit({page, {}, reserveOnly}).largest;
        const char* const access = reserveOnly ? "---" : "rw-";
        EXPECT_EQ(ask("try {} {}", largest, access).at(0), 1) << largest;
        EXPECT_EQ(ask("try {} {}", largest + page, access).at(0), 0) << largest;
        EXPECT_EQ(fit({largest, {}, reserveOnly}).limit, std::nullopt);
        const auto stoppedBy = fit({largest + 1, {}, reserveOnly}).limit;
        EXPECT_TRUE(stoppedBy && (!limit || stoppedBy == limit));
    }

    static bool overcommitIsStrict(const Capture& capture) { return capture.limits().commit != unlimited; }

    std::optional<Target> target;
    std::vector<Range> islands;
};

INSTANTIATE_TEST_SUITE_P(Bits, LinuxFit, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(LinuxFit, IsExactOnRandomLayouts) {
    rlimit stack{};
    const bool mayLiftStackLimit = getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_max == RLIM_INFINITY;
    for (std::uint32_t seed = 0; seed < seedCount; ++seed) {
        SCOPED_TRACE(seed);
        restart(mayLiftStackLimit && seed % 2 == 1);
        scatter(seed);
        expectExact(true, FitLimit::FreeBlock);
        // Under strict overcommit, the system's committed total changes from one moment to the next.
        if (!overcommitIsStrict(*scan())) {
            expectExact(false);
        }
    }
}

TEST_P(LinuxFit, IsExactUnderResourceLimits) {
    for (std::uint32_t seed = 0; seed < seedCount; ++seed) {
        SCOPED_TRACE(seed);
        restart();
        scatter(seed);
        ask("limit as {}", 60 * mebibyte + Bytes{seed} * 12345);
        expectExact(true, FitLimit::AddressLimit);
        ask("limit data {}", 20 * mebibyte + Bytes{seed} * 54321);
        expectExact(false, FitLimit::DataLimit);
        expectExact(true, FitLimit::AddressLimit);
    }
}

TEST_P(LinuxFit, IsExactAtTheLimitOnMappings) {
    restart();
    const std::uint64_t limit = scan()->limits().mappingCount.value_or(0);
    if (limit > 300'000) {
        GTEST_SKIP() << "vm.max_map_count is too large to reach quickly";
    }
    const Address stripes = ask("stripe {}", limit - 200).at(0);
    ask("fill-mappings");
    EXPECT_EQ(fit({page}).limit, FitLimit::MapCount);
    EXPECT_EQ(ask("try {} ---", page).at(0), 0);
    ask("unmap {} {}", stripes, page);
    expectExact(true, FitLimit::FreeBlock);
}

TEST_P(LinuxFit, AnAlignedRequestInAWindowFitsWhereItSays) {
    restart();
    scatter(1);
    const Constraints constraints{64 * mebibyte, Range{0x10001000, 0x50000000}};
    const Bytes largest = fit({page, constraints, true}).largest;
    const Fit answer = fit({largest, constraints, true});
    ASSERT_FALSE(answer.places.empty());
    EXPECT_EQ(ask("try-at {} {}", answer.places[0].start, largest).at(0), 1);
    for (Address start = 0x14000000; start + largest + page <= 0x50000000; start += constraints.alignment) {
        EXPECT_EQ(ask("try-at {} {}", start, largest + page).at(0), 0) << std::hex << start;
    }
}

TEST_P(LinuxFit, UnmappingWhatIsInTheWayOpensThePredictedBlock) {
    for (std::uint32_t seed = 0; seed < seedCount; ++seed) {
        SCOPED_TRACE(seed);
        restart();
        scatter(seed);
        const Bytes size = alignDown(fit({page, {}, true}).largest / 2 * 5, page);
        const Fit answer = fit({size, {}, true});
        ASSERT_GE(answer.inTheWay.size(), 2);
        // The cheapest blocker may be the target's own heap or program, which the target cannot run without.
        if (std::ranges::any_of(answer.inTheWay,
                                [&](const Blocker& b) { return std::ranges::count(islands, b.unit.range) == 0; })) {
            continue;
        }
        for (const Blocker& blocker : answer.inTheWay) {
            EXPECT_EQ(ask("try {} ---", size).at(0), 0);
            ask("unmap {} {}", blocker.unit.range.start, blocker.unit.range.size());
        }
        EXPECT_EQ(ask("largest").at(0), answer.opened.size());
        return;
    }
    FAIL() << "no seed gave a set that can be unmapped";
}

TEST_P(LinuxFit, UnmappingTheFirstBlockerOpensThePredictedBlock) {
    restart();
    scatter(3);
    for (int round = 0; round < 4; ++round) {
        const std::vector<Blocker> blockers = rankBlockers(*scan());
        const auto first = std::ranges::find_if(
            blockers, [&](const Blocker& b) { return std::ranges::count(islands, b.unit.range) > 0; });
        ASSERT_NE(first, blockers.end());
        const Bytes before = ask("largest").at(0);
        ask("unmap {} {}", first->unit.range.start, first->unit.range.size());
        EXPECT_EQ(ask("largest").at(0), std::max(before, first->opened.size()));
    }
}

} // namespace
} // namespace fragscope::test
