#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
    // Properties see the same cases on every run, unless RC_PARAMS asks for others.
    if (!std::getenv("RC_PARAMS")) {
        static std::string setting = "RC_PARAMS=seed=1 max_success=200";
        putenv(setting.data());
    }
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
