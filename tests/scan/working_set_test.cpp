#include "engine/import/windows/working_set.h"

#include <gmock/gmock.h>

#include <map>

// Wine has no QueryWorkingSet, so these follow the layouts that Microsoft documents for the two calls.
namespace fragscope::test {
namespace {

constexpr Bytes page = 4 * kibibyte;
constexpr Address vast = Address{1} << 40;
constexpr Address largePages = 0x40000000;

class WindowsWorkingSetCalls : public testing::Test {
protected:
    static Region committed(Address start, Bytes size) {
        return windowsRegion({start, start + size}, start, 4, 0x1000, 4, 0x20000);
    }

    static std::vector<PageRun> runsOf(const std::optional<WorkingSet>& workingSet) {
        // NOLINTNEXTLINE(bugprone-unchecked-optional-access): an empty one throws, which fails the test.
        const auto runs = workingSet.value().pages().runs();
        return {runs.begin(), runs.end()};
    }

    std::vector<Region> blocks{committed(0x10000, 4 * page), committed(largePages, 2 * mebibyte)};
    /// Valid and read-write; the second is also shareable, and the third locked.
    std::map<Address, std::uint64_t> resident{{0x10000, 0x41}, {0x11000, 0x8043}, {0x13000, 0x41 | 1 << 22}};
    std::size_t pagesAsked = 0;
    WorkingSetCalls calls{[this] {
                              // Unordered, with a page table. The low bits hold protection and share count.
                              std::vector<std::uint64_t> entries{0xfffff68000000004};
                              for (const auto& entry : resident) {
                                  entries.insert(entries.begin(), entry.first | 0x124);
                              }
                              return std::optional(entries);
                          },
                          [this](std::span<PageQuery> pages) {
                              pagesAsked += pages.size();
                              for (PageQuery& query : pages) {
                                  const bool isLarge =
                                      Range{largePages, largePages + 2 * mebibyte}.contains(query.address);
                                  const auto found = resident.find(query.address);
                                  query.attributes = isLarge ? 0x41 | 1 << 23 : 0x8000;
                                  query.attributes = found == resident.end() ? query.attributes : found->second;
                              }
                              return true;
                          }};
    std::vector<PageRun> expected{{{0x10000, 0x11000}, {.resident = true}},
                                  {{0x11000, 0x12000}, {.resident = true, .shareable = true}},
                                  {{0x13000, 0x14000}, {.resident = true, .locked = true}},
                                  {{largePages, largePages + 2 * mebibyte}, {.resident = true, .huge = true}}};
};

TEST_F(WindowsWorkingSetCalls, TheListKeepsTheCostToWhatIsResidentAndLargePagesAreStillFound) {
    blocks.push_back(committed(vast, vast));
    resident[vast + gibibyte] = 0x41;
    expected.push_back({{vast + gibibyte, vast + gibibyte + page}, {.resident = true}});
    EXPECT_EQ(runsOf(readWorkingSet(calls, blocks, page)), expected);
    EXPECT_EQ(pagesAsked, blocks.size() + resident.size() + 2 * mebibyte / page);
}

TEST_F(WindowsWorkingSetCalls, WithoutTheListEveryCommittedPageIsAskedAbout) {
    calls.list = [] { return std::nullopt; };
    EXPECT_EQ(runsOf(readWorkingSet(calls, blocks, page)), expected);
}

TEST_F(WindowsWorkingSetCalls, ARefusalIsUnknownAndNotEmpty) {
    calls.describe = [](std::span<PageQuery>) { return false; };
    EXPECT_FALSE(readWorkingSet(calls, blocks, page));
    EXPECT_FALSE(readFirstPages(calls, blocks, page));
}

} // namespace
} // namespace fragscope::test
