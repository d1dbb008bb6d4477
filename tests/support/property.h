#pragma once

#include <gtest/gtest.h>

#include <cstdint>

#ifdef _WIN32
// Debian has RapidCheck for Linux only, so here a property runs on seeded cases and is not shrunk.
#define RC_GTEST_PROP(suite, name, arguments)                                                                          \
    void check##suite##name();                                                                                         \
    TEST(suite, name) {                                                                                                \
        for (int run = 0; run < 40 && !HasFailure(); ++run) {                                                          \
            check##suite##name();                                                                                      \
        }                                                                                                              \
    }                                                                                                                  \
    void check##suite##name()
#define RC_ASSERT ASSERT_TRUE
#else
#include <rapidcheck/gtest.h>
#endif

namespace fragscope::test {

/// From `least` to `most`, both included. It draws from the property that is running, and shrinks with it.
std::uint64_t anyBetween(std::uint64_t least, std::uint64_t most);

} // namespace fragscope::test
