#include "engine/analysis/usage/search.h"
#include "tests/support/captures.h"

#include <gtest/gtest.h>

namespace fragscope::test {
namespace {

using Ranges = std::vector<Range>;

Ranges find(std::string_view text) {
    return search(*fromMaps(R"(
10000-12000 r-xp 0 08:01 1 /lib/libcrypto.so.3
20000-22000 r-xp 0 08:01 2 /lib/libc.so.6
22000-23000 rw-p 2000 08:01 2 /lib/libc.so.6
30000-31000 r--p 0 08:01 3 /data/cafe menu.txt
40000-41000 rw-p 0 00:00 0 [stack])"),
                  text);
}

TEST(Search, FindsWholeModulesWithTheExactNameFirst) {
    EXPECT_EQ(find("LIBC"), (Ranges{{0x20000, 0x23000}, {0x10000, 0x12000}}));
}

TEST(Search, FindsPastedPathsAndThreads) {
    EXPECT_EQ(find(" \"/data/cafe menu.txt\"\n"), (Ranges{{0x30000, 0x31000}}));
    EXPECT_EQ(find("thread 42"), (Ranges{{0x40000, 0x41000}}));
}

TEST(Search, BareHexIsAnAddressOnlyIfNoNameHoldsIt) {
    EXPECT_EQ(find("cafe"), (Ranges{{0x30000, 0x31000}}));
    EXPECT_EQ(find("0xcafe"), (Ranges{{0, 0x10000}}));
    EXPECT_EQ(find("22010"), (Ranges{{0x22000, 0x23000}}));
}

TEST(Search, FindsNothingPastTheCeilingOrForNoText) {
    EXPECT_EQ(find("0x100000000"), Ranges{});
    EXPECT_EQ(find("  "), Ranges{});
}

} // namespace
} // namespace fragscope::test
