#include "engine/analysis/findings/growth.h"
#include "engine/analysis/names/names.h"
#include "tests/support/layouts.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// The growth finding for 101 captures a minute apart, or nothing if there is none.
std::string growthOf(const std::function<std::string(std::size_t minute)>& mapsAt, CaptureInfo info = someInfo()) {
    std::vector<CapturePtr> captures;
    std::vector<CaptureEntry> entries;
    for (std::size_t minute = 0; minute <= 100; ++minute) {
        info.time = static_cast<Timestamp>(minute * 60'000);
        captures.push_back(withNames(fromMaps(mapsAt(minute), info)));
        entries.push_back(entryFor({captures.back()}, minute + 1));
    }
    std::size_t loads = 0;
    const auto finding = valueOf(findGrowth(entries, [&](const CaptureEntry& entry) {
        ++loads;
        return captures[entry.number - 1];
    }));
    EXPECT_LE(loads, 9);
    return finding ? finding->text : "";
}

std::string heapOf(Bytes mebibytes) {
    return anonymous(gibibyte, mebibytes * mebibyte)
        .insert(anonymous(gibibyte, mebibytes * mebibyte).size() - 1, " [heap]");
}

TEST(Growth, NamesTheOwnerAndSaysWhenTheNearestLimitIsReached) {
    const auto steady = [](std::size_t minute) {
        return anonymous(mebibyte, 99 * mebibyte, "r--") + heapOf(1 + minute);
    };
    EXPECT_THAT(growthOf(steady),
                AllOf(HasSubstr("[heap] (by 100 MiB)"), HasSubstr("address space will be full about 2.7 days"),
                      testing::Not(HasSubstr("private memory"))));
    CaptureInfo limited = someInfo();
    limited.limits.addressSpace = 230 * mebibyte;
    EXPECT_THAT(growthOf(steady, limited), HasSubstr("(ulimit -v) will be reached about 30 minutes"));
}

TEST(Growth, NamesAShapeThatMultiplies) {
    const auto multiplying = [](std::size_t minute) {
        std::string maps;
        for (Address i = 0; i < 10 + 3 * minute; ++i) {
            maps += anonymous(gibibyte + i * 16 * kibibyte, 8 * kibibyte);
        }
        return maps;
    };
    EXPECT_THAT(growthOf(multiplying),
                AllOf(HasSubstr("repeats of 8 KiB (by 2.34 MiB and 300 blocks)"), HasSubstr("limit on mappings")));
}

TEST(Growth, GivesNoForecastForAnUnevenTrend) {
    EXPECT_THAT(growthOf([](std::size_t minute) { return heapOf(1 + minute + (minute % 25 == 3 ? 900 : 0)); }),
                AllOf(HasSubstr("[heap]"), HasSubstr("too uneven")));
}

TEST(Growth, IsNotFoundInAProgramThatSettlesOrSwings) {
    EXPECT_EQ(growthOf([](std::size_t minute) { return heapOf(1 + std::min<std::size_t>(minute, 65)); }), "");
    EXPECT_EQ(growthOf([](std::size_t minute) { return heapOf(1 + minute % 25 * 10); }), "");
    EXPECT_EQ(growthOf([](std::size_t) { return heapOf(500); }), "");
}

} // namespace
} // namespace fragscope::test
