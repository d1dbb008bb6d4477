#include "engine/store/database/schema.h"
#include "tests/faults/hostile_file.h"
#include "tests/support/property.h"
#include "tests/support/scratch.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

namespace fragscope::test {
namespace {

std::string fileOfVersion(std::uint64_t version) {
    return readFile(fmt::format(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/{}.fragscope", version));
}

char anyByte() {
    return static_cast<char>(anyBetween(0, 255));
}

/// A refusal must be whole sentences. The first names the file and what is wrong with it.
bool isUsedOrRefusedByName(std::string_view bytes) {
    static const std::regex refusal("(it (is damaged: [^]+|is cut short[^]+|was saved by a newer fragscope[^]+|is "
                                    "another program's SQLite[^]+|is (not|neither) [^]+)"
                                    "|Cannot read it: [^]+)\\.");
    const std::string message = useEverythingIn(bytes).substr(0, 2000);
    const bool isRight = message.empty() || std::regex_match(message, refusal);
    EXPECT_TRUE(isRight) << message;
    return isRight;
}

TEST(HostileFile, EachKindOfDamageIsNamed) {
    const Scratch scratch;
    const auto expectNamed = [&](std::uint32_t version, const char* edit, const char* message) {
        sql::Database(scratch.write("file", fileOfVersion(version)), sql::Database::Mode::Create).execute(edit);
        EXPECT_EQ(useEverythingIn(readFile(scratch.path("file"))), fmt::format("it is damaged: {}.", message));
    };
    expectNamed(4, "UPDATE snapshots SET used_bytes = 1",
                "the regions of capture 1 do not add up to its recorded totals");
    expectNamed(4, "DELETE FROM limits", "capture 1 has no limits");
    expectNamed(4, "UPDATE processes SET os = 'plan9'", R"("plan9" is not a known value)");
    expectNamed(4, "DROP TABLE regions", "no such table: regions");
    expectNamed(4, "UPDATE listed SET number = 99", "it lists a capture 99 that it does not hold");
    expectNamed(4, "DELETE FROM trace_frames WHERE site = 0", "frames are missing from its trace");
    expectNamed(4, "UPDATE trace_chunks SET bytes = x'80' WHERE stream = 'mappings'",
                "a number in its trace or heap has no end");
    for (const char* const edit :
         {"DELETE FROM heaps", "DELETE FROM heap_allocators", "DELETE FROM heap_kinds",
          "UPDATE heap_arenas SET live_bytes = held_bytes + 1", "UPDATE heap_spans SET size = -1"}) {
        expectNamed(5, edit, "the heap of capture 1 does not fit together");
    }
}

TEST(HostileFile, AnUntouchedOneIsUsedWhole) {
    for (std::uint32_t version = 1; version <= formatVersion; ++version) {
        EXPECT_EQ(useEverythingIn(tampered(fileOfVersion(version), "")), "");
    }
}

RC_GTEST_PROP(HostileFile, WithAnyValuesInItsTablesIsUsedOrRefused, ()) {
    std::string edits(anyBetween(12, 48), 0);
    std::ranges::generate(edits, anyByte);
    RC_ASSERT(isUsedOrRefusedByName(tampered(fileOfVersion(anyBetween(1, formatVersion)), edits)));
}

RC_GTEST_PROP(HostileFile, WithAnyBytesChangedIsUsedOrRefused, ()) {
    std::string file = fileOfVersion(anyBetween(3, formatVersion));
    for (std::uint64_t left = anyBetween(1, 20); left > 0; --left) {
        file[anyBetween(0, file.size() - 1)] = anyByte();
    }
    RC_ASSERT(isUsedOrRefusedByName(file));
}

} // namespace
} // namespace fragscope::test
