#include "tests/support/cli.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

void expectNoControls(const Outcome& outcome) {
    for (const char* const control : {"\x1b", "\xff", "\xe2\x80\xae"}) { // NOLINT(misc-misleading-bidirectional)
        EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr(control)));
    }
}

TEST(HostileNames, StayTextInEveryReport) {
    const Scratch scratch;
    const std::string name = "=1+1\x1b[2J\xff\xe2\x80\xae"; // NOLINT(misc-misleading-bidirectional)
    const std::string file = scratch.path("trace");
    std::filesystem::copy(FRAGSCOPE_TARGET_DIR "/traced64", scratch.path(name));
    expectNoControls(cli({"trace", "--heap", "-o", file, "--", scratch.path(name), "failures"}));
    expectNoControls(cli({"summary", name}));
    EXPECT_THAT(cli({"export", file}).out, HasSubstr(",'=1+1\\x1b[2J"));
    for (Words report : std::vector<Words>{{"summary", file},
                                           {"regions", file},
                                           {"modules", file},
                                           {"blockers", file},
                                           {"explain", file},
                                           {"events", file},
                                           {"heap", file},
                                           {"diff", file + "@1", file},
                                           {"query", file, "SELECT name FROM captures"}}) {
        SCOPED_TRACE(report.front());
        expectNoControls(cli(report));
        EXPECT_TRUE(json(report).is_object());
        report.emplace_back("--csv");
        const Outcome csv = cli(report);
        expectNoControls(csv);
        EXPECT_THAT(csv.out, Not(testing::ContainsRegex("[,\n]\"?=1")));
    }
}

} // namespace
} // namespace fragscope::test
