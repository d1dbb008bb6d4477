#include "tests/support/child_process.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

#include <sstream>

namespace fragscope::test {
namespace {

std::vector<std::string> wordsIn(const std::string& text) {
    std::string plain;
    for (const char c : text) {
        plain += c == ',' || c == '"' ? ' ' : c;
    }
    std::erase(plain, '\\');
    std::istringstream stream(plain);
    return {std::istream_iterator<std::string>(stream), {}};
}

void expectOptionsInManual(const std::string& program, const std::string& command = {}) {
    const auto manual = wordsIn(readFile(FRAGSCOPE_TEST_SOURCE_DIR "/../docs/man/" + program + ".1"));
    std::vector<std::string> words{productPath(program), command, "--help"};
    std::erase(words, "");
    const Outcome help = runProgram(words);
    ASSERT_EQ(help.status, 0);
    for (const std::string& word : wordsIn(help.out)) {
        EXPECT_TRUE(!word.starts_with("--") || word == "--" || std::ranges::count(manual, word) > 0)
            << word << " of " << program << ' ' << command;
    }
    EXPECT_TRUE(command.empty() || std::ranges::count(manual, command) > 0) << command;
}

TEST(ManPages, NameEveryCommandAndOption) {
    expectOptionsInManual("fragscope-demo");
    const std::string help = runProgram({productPath("fragscope-cli"), "--help"}).out;
    std::istringstream commands(help.substr(help.find('\n', help.find("Subcommands:"))));
    std::size_t count = 0;
    for (std::string line; std::getline(commands, line);) {
        // A line that is indented further continues a summary.
        if (line.find_first_not_of(' ') == 2) {
            expectOptionsInManual("fragscope-cli", line.substr(2, line.find(' ', 2) - 2));
            ++count;
        }
    }
    EXPECT_GT(count, 10);
}

} // namespace
} // namespace fragscope::test
