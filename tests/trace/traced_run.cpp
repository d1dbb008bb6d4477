#include "tests/trace/traced_run.h"

#include <sstream>

namespace fragscope::test {

std::string targetPath(const std::string& name, const char* suffix) {
    return FRAGSCOPE_TARGET_DIR "/" + name + suffix;
}

std::string asNamed(const std::string& function) {
    // Wine takes a name from GCC's DWARF without its scopes. Clang and Visual C++ write PDBs, whose names are whole.
#if defined(__MINGW32__) && !defined(__clang__)
    return function.substr(function.rfind(':') + 1);
#else
    return function;
#endif
}

Address addressIn(const Json& text) {
    return std::stoull(text.get<std::string>(), nullptr, 16);
}

Json rowAt(const Json& rows, Address address) {
    for (const Json& row : rows) {
        if (address - addressIn(row.at("start")) < row.at("size").get<Bytes>()) {
            return row;
        }
    }
    return Json::object();
}

void expectMadeBy(const Json& row, const Said& said, const std::string& function) {
    ASSERT_FALSE(row.empty()) << "Nothing of " << said.size << " bytes is traced for " << function;
    EXPECT_EQ(addressIn(row.at("start")), said.address);
    EXPECT_EQ(row.at("size"), said.size);
    const std::string site = row.at("site");
    EXPECT_THAT(site, testing::StartsWith(asNamed(function) + " (traced")) << row;
    EXPECT_THAT(site, testing::EndsWith(fmt::format(".cpp:{})", said.line))) << row;
}

TracedRun::TracedRun(const Words& options, const Words& command, std::string_view input) {
    Words words{"trace", "-o", file_};
    words.insert(words.end(), options.begin(), options.end());
    words.emplace_back("--");
    words.insert(words.end(), command.begin(), command.end());
    outcome_ = cli(words, input);
}

std::vector<Said> TracedRun::allSaid(std::string_view name) const {
    std::vector<Said> all;
    std::istringstream lines(outcome_.out);
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line);
        std::string first;
        if (Said said; words >> first >> said.address >> said.size >> said.line && first == name) {
            all.push_back(said);
        }
    }
    return all;
}

} // namespace fragscope::test
