#include "tests/release/survey.h"
#include "tests/support/cli.h"
#include "tests/support/scratch.h"

#include <fstream>
#include <regex>

// Names that a release showed its users must stay. Each VERSION.txt here has the lines that surveyNames() got from that
// release, and today's programs must give all of them again. FRAGSCOPE_PIN_TO=FILE writes such a file.
namespace fragscope::test {
namespace {

namespace fs = std::filesystem;

/// A CSV header may gain columns, but those that it had keep their order.
bool isKept(const std::string& pinned, const Lines& today) {
    if (!pinned.starts_with("csv ")) {
        return today.contains(pinned);
    }
    const std::string subject = pinned.substr(0, pinned.find(": ") + 2);
    const auto header = today.lower_bound(subject);
    if (header == today.end() || !header->starts_with(subject)) {
        return false;
    }
    const Words columns = split(header->substr(subject.size()), ',');
    auto next = columns.begin();
    return std::ranges::all_of(split(pinned.substr(subject.size()), ','), [&](const std::string& column) {
        next = std::find(next, columns.end(), column);
        return next != columns.end();
    });
}

void pin(const Lines& lines, const std::string& path) {
    ASSERT_TRUE(FRAGSCOPE_HAS_WINDOW && FRAGSCOPE_HAS_C_API && FRAGSCOPE_HAS_32_BIT) << "pin from a whole build";
    ASSERT_FALSE(testing::Test::HasFailure()) << "a scenario failed, so nothing is pinned";
    ASSERT_FALSE(fs::exists(path)) << path << " exists, and what is released does not change";
    std::ofstream file(path);
    std::ranges::copy(lines, std::ostream_iterator<std::string>(file, "\n"));
    ASSERT_TRUE(file.flush()) << "cannot write " << path;
}

TEST(Released, EveryNameIsStillThere) {
    const Lines today = surveyNames();
    if (const char* const path = std::getenv("FRAGSCOPE_PIN_TO")) {
        pin(today, path);
    }
    int checked = 0;
    for (const auto& entry : fs::directory_iterator(FRAGSCOPE_TEST_SOURCE_DIR "/release")) {
        const fs::path& file = entry.path();
        if (!std::regex_match(file.filename().string(), std::regex(R"(\d.*\.txt)"))) {
            continue;
        }
        std::string missing;
        for (const std::string& line : split(readFile(file.string()), '\n')) {
            if (!line.empty() && isBuilt(line)) {
                ++checked;
                missing += isKept(line, today) ? "" : "\n  " + line;
            }
        }
        EXPECT_TRUE(missing.empty()) << "Release " << file.stem().string() << " had these:" << missing;
    }
    EXPECT_GT(checked, 0);
}

TEST(Released, ACsvHeaderMayGainColumnsButNotLoseOrReorderThem) {
    const Lines today{"csv heap --blocks: d", "csv heap: a,b,c"};
    EXPECT_TRUE(isKept("csv heap: a,b", today));
    EXPECT_TRUE(isKept("csv heap: a,c", today));
    EXPECT_FALSE(isKept("csv heap: b,a", today));
    EXPECT_FALSE(isKept("csv heap: a,d", today));
    EXPECT_FALSE(isKept("csv events: d", today));
}

} // namespace
} // namespace fragscope::test
