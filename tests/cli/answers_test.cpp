#include "engine/base/units.h"
#include "tests/support/cli.h"
#include "tests/support/layouts.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class CliAnswers : public testing::Test {
protected:
    CliAnswers() {
        save(file, {{WindowsLayout(windows32(false))
                         .load(R"(C:\game\game.exe)", {0x400000, 0x500000}, 0x400000)
                         .load("C:\\game\\\x1b[31msound.dll", {0x40000000, 0x40020000}, 0x40000000)
                         .finish()}});
    }

    Scratch scratch;
    std::string file = scratch.path("game.fragscope");
};

TEST_F(CliAnswers, FitExitsWithOneAndNamesWhatIsInTheWay) {
    const Json yes = json({"fit", file, "512 mib"});
    EXPECT_EQ(yes.at("fits"), true);
    EXPECT_EQ(yes.at("limit"), nullptr);
    EXPECT_TRUE(yes.at("in_the_way").empty());
    EXPECT_EQ(yes.at("places").size(), 2);
    EXPECT_THAT(yes.at("assumptions").at(0).get<std::string>(), HasSubstr("committed"));

    const Json no = json({"fit", file, "1.5GB"}, {}, 1);
    EXPECT_EQ(no.at("limit"), "free-block");
    EXPECT_EQ(no.at("largest_bytes"), 0x7fff0000 - 0x40020000);
    const Json blocker = no.at("in_the_way").at(0);
    EXPECT_EQ(blocker.at("owner"), "C:\\game\\\x1b[31msound.dll");
    EXPECT_EQ(blocker.at("at_preferred_base"), true);
    EXPECT_EQ(blocker.at("suggested_base"), "0x3e0000");
}

TEST_F(CliAnswers, BlockersComeBestFirst) {
    const Json blockers = json({"blockers", file}).at("blockers");
    ASSERT_EQ(blockers.size(), 2);
    expectKeys(blockers[0], {"owner", "start", "end"});
    EXPECT_EQ(blockers[0].at("block_if_moved_bytes"), 0x7fff0000 - 0x500000);
}

TEST_F(CliAnswers, NamesInSentencesCannotDriveTheTerminal) {
    for (const Words& words : {Words{"explain", file}, Words{"fit", file, "1.5G"}, Words{"blockers", file}}) {
        EXPECT_THAT(cli(words).out, AllOf(HasSubstr(R"(\x1b[31msound.dll)"), testing::Not(HasSubstr("\x1b"))));
    }
    EXPECT_THAT(cli({"explain", file, "--csv"}).out, StartsWith("id,title,text,ranges,advice"));
}

TEST_F(CliAnswers, BadRequestsAreErrors) {
    EXPECT_THAT(complaint({"fit", file, "lots"}), HasSubstr(R"("lots" is not a size)"));
    EXPECT_THAT(complaint({"fit", file, "0"}), HasSubstr("at least one byte"));
    EXPECT_THAT(complaint({"fit", file, "1M", "--align", "3M"}), HasSubstr("not a power of two"));
    EXPECT_THAT(complaint({"fit", file, "1M", "--align", "0"}), HasSubstr("not a power of two"));
    EXPECT_THAT(complaint({"fit", file, "1M", "--within", "2G-1G"}), HasSubstr("does not end after"));
    EXPECT_THAT(complaint({"diff", file, file, "--verbose"}), HasSubstr("goes with --pages"));
    EXPECT_THAT(complaint({"diff", file, file, "--pages"}), HasSubstr("--detail pages"));
}

#ifndef _WIN32
TEST_F(CliAnswers, APageDiffIsBriefOrVerbose) {
    Target target;
    const std::string pid = std::to_string(target.pid());
    const Range block = target.map(16 * page);
    ASSERT_EQ(cli({"capture", pid, "--detail", "pages", "-o", file}).status, 0);
    target.ask("touch-every-other {} {}", block.start, 6 * page);

    const Json brief = json({"diff", file, pid, "--pages"});
    expectKeys(brief, {"added_bytes", "changes", "owners"});
    expectKeys(brief.at("pages"), {"in_bytes", "out_bytes", "private_bytes", "shared_bytes"});
    const Json merged = rowWhere(brief.at("pages").at("runs"), "start", formatAddress(block.start));
    EXPECT_EQ(merged.at("size"), 3 * page);
    EXPECT_EQ(merged.at("direction"), "in");
    EXPECT_EQ(merged.at("owner"), "[private]");

    const Json runs = json({"diff", pid, file, "--pages", "--verbose"}).at("pages").at("runs");
    const Json run = rowWhere(runs, "start", formatAddress(block.start + 2 * page));
    EXPECT_EQ(run.at("size"), page);
    EXPECT_EQ(run.at("direction"), "out");
    EXPECT_EQ(run.at("attributes"), "RW");
    EXPECT_THAT(cli({"diff", file, pid, "--pages"}).out,
                AllOf(StartsWith("Net difference"), HasSubstr("\nPaged in\n")));
}
#endif

} // namespace
} // namespace fragscope::test
