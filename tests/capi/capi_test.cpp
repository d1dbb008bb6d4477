#include "engine/base/units.h"
#include "tests/capi/host.h"
#include "tests/support/cli.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <fragscope/fragscope.h>
#include <gmock/gmock.h>

#include <future>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

void touch(char* start, std::size_t size) {
    for (std::size_t offset = 0; offset < size; offset += page) {
        static_cast<volatile char*>(start)[offset] = 1;
    }
}

Range rangeAt(const char* start, Bytes size) {
    const auto address = reinterpret_cast<std::uintptr_t>(start);
    return {address, address + size};
}

/// The whole pages in it.
Range pagesIn(const char* start, Bytes size) {
    return {alignUp(rangeAt(start, size).start, page), alignDown(rangeAt(start, size).end, page)};
}

class CApi : public testing::Test {
protected:
    ~CApi() override {
        fragscope_snapshot_free(&before);
        fragscope_snapshot_free(&after);
    }

    template <typename Operation>
    void wrap(const Operation& operation, Pid pid = FRAGSCOPE_SELF) {
        const fragscope_status first = fragscope_snapshot_take(pid, &before);
        operation();
        const fragscope_status second = fragscope_snapshot_take(pid, &after);
        ASSERT_TRUE(first == FRAGSCOPE_OK && second == FRAGSCOPE_OK) << fragscope_last_error();
    }

    fragscope_totals totals() const {
        fragscope_totals result{};
        EXPECT_EQ(fragscope_compare(before, after, &result), FRAGSCOPE_OK) << fragscope_last_error();
        return result;
    }

    std::string report(fragscope_form form = FRAGSCOPE_VERBOSE) const {
        char* text = nullptr;
        EXPECT_EQ(fragscope_report(before, after, form, &text), FRAGSCOPE_OK) << fragscope_last_error();
        std::string copy = text ? text : "";
        fragscope_report_free(&text);
        return copy;
    }

    /// The command line's diff of the two snapshots, after saving them.
    Json savedDiff() const {
        EXPECT_EQ(fragscope_snapshot_save(before, scratch.path("é before").c_str()), FRAGSCOPE_OK)
            << fragscope_last_error();
        EXPECT_EQ(fragscope_snapshot_save(after, scratch.path("after").c_str()), FRAGSCOPE_OK);
        return json({"diff", scratch.path("é before"), scratch.path("after"), "--pages", "--verbose"});
    }

    Scratch scratch;
    fragscope_snapshot* before = nullptr;
    fragscope_snapshot* after = nullptr;
};

/// How many bytes of the range moved in `direction`, under an owner whose name contains `owner`.
Bytes moved(const Json& runs, const char* direction, Range range, const std::string& owner) {
    Bytes size = 0;
    for (const Json& run : runs) {
        const Address start = parseAddress(run.at("start").get<std::string>()).value_or(0);
        if (run.at("direction") == direction && run.at("owner").get<std::string>().find(owner) != std::string::npos) {
            size += range.intersection({start, start + run.at("size").get<Bytes>()}).size();
        }
    }
    return size;
}

TEST_F(CApi, TwoSnapshotsWithNothingBetweenDifferByNothing) {
    for (int round = 0; round < 5; ++round) {
        wrap([] {});
        const fragscope_totals none = totals();
        EXPECT_EQ(none.in_bytes + none.out_bytes + none.added_bytes + none.removed_bytes, 0) << report();
        EXPECT_EQ(none.private_delta_bytes, 0);
        EXPECT_TRUE(savedDiff().at("owners").empty());
        fragscope_snapshot_free(&before);
        fragscope_snapshot_free(&after);
    }
}

TEST_F(CApi, ItsOwnWorkBetweenThemIsNothingEither) {
    std::array<fragscope_snapshot*, 40> held{};
    char* text = nullptr;
    const auto work = [&] {
        for (fragscope_snapshot*& snapshot : held) {
            fragscope_snapshot_take(FRAGSCOPE_SELF, &snapshot);
        }
        fragscope_report(held.front(), held.back(), FRAGSCOPE_BRIEF, &text);
    };
    wrap(work);
    EXPECT_EQ(totals().private_bytes + totals().added_bytes, 0) << report();
    fragscope_report_free(&text);
    for (fragscope_snapshot*& snapshot : held) {
        EXPECT_EQ(fragscope_snapshot_free(&snapshot), FRAGSCOPE_OK);
    }
}

TEST_F(CApi, EachPageIsUnderItsOwnerWithItsSize) {
    constexpr std::size_t blockSize = 256 * kibibyte;
    const std::string known = FRAGSCOPE_TARGET_DIR "/libknown64" FRAGSCOPE_LIBRARY_SUFFIX;
    const std::string leavingPath = scratch.write("leaving" FRAGSCOPE_LIBRARY_SUFFIX, readFile(known));
    const std::string comingPath = scratch.write("coming" FRAGSCOPE_LIBRARY_SUFFIX, readFile(known));
    const host::Library leaving = host::loadKnownLibrary(leavingPath);
    touch(leaving.zeroedData + 16 * page, 3 * page);
    const host::Heap doomed = host::makeHeap(blockSize);
    touch(doomed.block, blockSize);
    char* const privatePages = host::mapPrivate(8 * page);
    char* const sharedPages = host::mapShared(8 * page);

    host::Library coming;
    host::Heap fresh;
    wrap([&] {
        coming = host::loadKnownLibrary(comingPath);
        touch(coming.zeroedData + 16 * page, 5 * page);
        host::unload(leaving);
        fresh = host::makeHeap(blockSize);
        touch(fresh.block, blockSize);
        host::destroyHeap(doomed);
        touch(privatePages + 2 * page, page);
        touch(sharedPages + 4 * page, 2 * page);
    });

    const Json pages = savedDiff().at("pages");
    const Json& runs = pages.at("runs");
    // An allocator keeps its own records at the two ends of a block.
    const Range doomedPages = pagesIn(doomed.block + page, blockSize - 2 * page);
    const Range freshPages = pagesIn(fresh.block + 8 * page, blockSize - 9 * page);
    EXPECT_EQ(moved(runs, "out", doomedPages, "[heap]"), doomedPages.size()) << report();
    EXPECT_EQ(moved(runs, "in", freshPages, "[heap]"), freshPages.size());
    EXPECT_EQ(moved(runs, "out", rangeAt(leaving.zeroedData + 8 * page, 32 * page), "leaving"), 3 * page);
    EXPECT_EQ(moved(runs, "in", rangeAt(coming.zeroedData + 8 * page, 32 * page), "coming"), 5 * page);
    EXPECT_EQ(moved(runs, "in", rangeAt(privatePages, 8 * page), "[private]"), page);
    const Json shared = rowWhere(runs, "start", formatAddress(rangeAt(sharedPages, 0).start + 4 * page));
    EXPECT_EQ(shared.at("size"), 2 * page);
    EXPECT_EQ(shared.at("type"), "shareable");
    EXPECT_EQ(shared.at("attributes"), "RW SH");

    EXPECT_EQ(totals().in_bytes, pages.at("in_bytes"));
    EXPECT_EQ(totals().net_bytes, totals().private_delta_bytes + totals().shared_delta_bytes);
    const std::string brief = report(FRAGSCOPE_BRIEF);
    const std::size_t pagedIn = brief.find("\nPaged in\n");
    EXPECT_THAT(brief.substr(0, pagedIn), testing::AllOf(HasSubstr("No longer in memory"), HasSubstr("leaving")));
    EXPECT_THAT(brief.substr(pagedIn), HasSubstr("coming"));
    EXPECT_THAT(report(FRAGSCOPE_VERBOSE), HasSubstr("8 KiB  RW SH"));
    host::unload(coming);
}

TEST_F(CApi, SnapshotsCanBeComparedAgainAndAgainFromAnyThread) {
    char* const block = host::mapPrivate(16 * page);
    wrap([block] { touch(block, 16 * page); });
    const std::string expected = report();
    EXPECT_GE(totals().private_bytes, 16 * page);
    std::array<std::future<bool>, 4> threads;
    for (auto& thread : threads) {
        thread = std::async(std::launch::async, [&] {
            return std::ranges::all_of(std::array<int, 20>{}, [&](int) { return report() == expected; });
        });
    }
    for (auto& thread : threads) {
        EXPECT_TRUE(thread.get());
    }
}

TEST_F(CApi, KnowsTheLargestUsableBlockOfAnotherProcess) {
    const Target target(targetWidths().front());
    ASSERT_EQ(fragscope_snapshot_take(target.pid(), &before), FRAGSCOPE_OK);
    std::uint64_t bytes = 0;
    ASSERT_EQ(fragscope_snapshot_largest_usable(before, &bytes), FRAGSCOPE_OK);
    EXPECT_EQ(bytes, json({"summary", std::to_string(target.pid())}).at("largest_usable_bytes"));

    ASSERT_EQ(fragscope_snapshot_take(FRAGSCOPE_SELF, &after), FRAGSCOPE_OK);
    fragscope_totals unused{};
    EXPECT_NE(fragscope_compare(before, after, &unused), FRAGSCOPE_OK) << "two processes have no pages in common";
}

TEST_F(CApi, MisuseIsAnErrorCodeWithAMessage) {
    wrap([] {});
    fragscope_totals unused{};
    char* text = nullptr;
    std::uint64_t bytes = 0;
    EXPECT_EQ(fragscope_snapshot_save(before, scratch.path("no/such/folder").c_str()), FRAGSCOPE_ERROR_NOT_FOUND);
    EXPECT_THAT(fragscope_last_error(), HasSubstr("its folder does not exist"));
    EXPECT_EQ(fragscope_compare(before, after, nullptr), FRAGSCOPE_ERROR_ARGUMENT);

    EXPECT_EQ(fragscope_snapshot_free(&after), FRAGSCOPE_OK);
    EXPECT_EQ(after, nullptr);
    EXPECT_EQ(fragscope_snapshot_free(&after), FRAGSCOPE_ERROR_ARGUMENT);
    EXPECT_EQ(fragscope_snapshot_free(nullptr), FRAGSCOPE_ERROR_ARGUMENT);
    EXPECT_EQ(fragscope_snapshot_take(FRAGSCOPE_SELF, nullptr), FRAGSCOPE_ERROR_ARGUMENT);
    EXPECT_EQ(fragscope_snapshot_largest_usable(after, &bytes), FRAGSCOPE_ERROR_ARGUMENT);
    EXPECT_EQ(fragscope_snapshot_save(after, "file"), FRAGSCOPE_ERROR_ARGUMENT);
    EXPECT_EQ(fragscope_report_free(&text), FRAGSCOPE_ERROR_ARGUMENT);
    EXPECT_EQ(fragscope_report(before, after, FRAGSCOPE_BRIEF, &text), FRAGSCOPE_ERROR_ARGUMENT);
    EXPECT_EQ(fragscope_compare(before, after, &unused), FRAGSCOPE_ERROR_ARGUMENT);
    EXPECT_STREQ(fragscope_last_error(), R"(The argument "after" is null.)");
    EXPECT_EQ(std::async(std::launch::async, [] { return std::string(fragscope_last_error()); }).get(), "");

    EXPECT_EQ(fragscope_snapshot_take(0x7ffffff0, &after), FRAGSCOPE_ERROR_NOT_FOUND);
}

} // namespace
} // namespace fragscope::test
