#include "tests/support/child_process.h"
#include "tests/support/scratch.h"

#include <QRegularExpression>

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

/// Normalises what differs from run to run: numbers with their units, and line breaks.
std::string blurred(QString text) {
    static const QRegularExpression number(R"(\b(0x[0-9a-f]+|\d[\d,.]*( ([KMGTP]i)?B)?))");
    return text.replace(number, "N").simplified().toStdString();
}

TEST(WalkThrough, ItsCommandsRunAndPrintWhatItShows) {
    if (FRAGSCOPE_HAS_32_BIT == 0) {
        GTEST_SKIP() << "there is no 32-bit demo";
    }
    const Scratch scratch;
    const std::string setUp =
        "cd \"$0\"; PATH=$1:$PATH; fragscope() { command fragscope \"$@\" --screenshot window.png; }\n";
    const QRegularExpression step(R"(^\$ (.+)\n((?:[^$`].*\n)*))", QRegularExpression::MultilineOption);
    const auto page = QString::fromStdString(readFile(FRAGSCOPE_TEST_SOURCE_DIR "/../docs/walk-through.md"));
    int count = 0;
    for (const QRegularExpressionMatch& match : step.globalMatch(page)) {
        const std::string command = match.captured(1).toStdString();
        const Outcome outcome =
            runProgram({"sh", "-c", setUp + command + "; exit", scratch.path(), FRAGSCOPE_PRODUCT_DIR});
        EXPECT_EQ(outcome.status, command.find(" fit ") == std::string::npos ? 0 : 1) << command << '\n' << outcome.err;
        EXPECT_THAT(blurred(QString::fromStdString(outcome.out + outcome.err)),
                    testing::HasSubstr(blurred(match.captured(2))))
            << command;
        ++count;
    }
    EXPECT_EQ(count, page.count("\n$ "));
}

} // namespace
} // namespace fragscope::test
