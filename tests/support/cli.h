#pragma once

#include "tests/support/child_process.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace fragscope::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

inline Outcome cli(Words words, std::string_view input = {}) {
    words.insert(words.begin(), productPath("fragscope-cli"));
    return runProgram(words, input);
}

inline Json json(Words words, std::string_view input = {}, int status = 0) {
    words.emplace_back("--json");
    const Outcome outcome = cli(std::move(words), input);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return Json::parse(outcome.out);
}

/// Returns the command's standard error. Expects no other output, and exit status 2.
inline std::string complaint(Words words, std::string_view input = {}) {
    const Outcome outcome = cli(std::move(words), input);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
}

/// The first such row, or an empty object.
inline Json rowWhere(const Json& rows, const std::string& key, const Json& value) {
    for (const Json& row : rows) {
        if (row.at(key) == value) {
            return row;
        }
    }
    return Json::object();
}

inline void expectKeys(const Json& object, std::initializer_list<const char*> keys) {
    for (const char* const key : keys) {
        EXPECT_TRUE(object.contains(key)) << key << " is not in " << object;
    }
}

} // namespace fragscope::test
