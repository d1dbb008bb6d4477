#include "render/residency.h"
#include "tests/support/captures.h"
#include "tests/support/property.h"

namespace fragscope::test {
namespace {

constexpr Bytes page = 4 * kibibyte;

RC_GTEST_PROP(Residency, TheIndexCountsWhatTheRunsHold, ()) {
    PageSet pages;
    for (Address start = 0; start < 64 * page; start += 4 * page) {
        const bool resident = anyBetween(0, 3) > 0;
        pages.add({{start, start + anyBetween(0, 4) * page}, {resident, !resident, anyBetween(0, 1) == 1}});
    }
    const Address start = anyBetween(0, 64 * page);
    const Range range{start, start + anyBetween(1, 32 * page)};
    Bytes expected = 0;
    for (const PageRun& run : pages.runs()) {
        expected += run.state.resident ? run.range.intersection(range).size() : 0;
    }
    RC_ASSERT(ResidencyIndex(pages).residentIn(range) == expected);
}

TEST(Residency, OnePageInAGibibyteIsNotAbsent) {
    PageSet pages;
    pages.add({{page, 2 * page}, {.swapped = true}});
    const ResidencyIndex index(pages);
    EXPECT_EQ(index.mixIn({0, gibibyte}, gibibyte).residence, Residence::Swapped);
    EXPECT_EQ(index.mixIn({page, 2 * page}, page).share, 255);
    EXPECT_EQ(index.mixIn({2 * page, gibibyte}, gibibyte).residence, Residence::Absent);
}

TEST(Residency, WithoutPagesARegionGoesByItsCounters) {
    const std::string maps = "10000-20000 rw-p 0 00:00 0\n";
    EXPECT_EQ(mixOfRegion(*fromMaps(maps), 1).residence, Residence::Unknown);
    const ResidentMix mix = mixOfRegion(*fromMaps(maps + "Rss: 16 kB\nShared_Clean: 12 kB"), 1);
    EXPECT_EQ(mix.residence, Residence::Shareable);
    EXPECT_EQ(mix.share, 63);
}

} // namespace
} // namespace fragscope::test
