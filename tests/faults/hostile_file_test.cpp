#include "tests/faults/hostile_file.h"
#include "tests/support/property.h"
#include "tests/support/scratch.h"

#include <fmt/core.h>

#include <algorithm>

namespace fragscope::test {
namespace {

std::string fileOfVersion(std::uint64_t version) {
    return readFile(fmt::format(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/{}.fragscope", version));
}

char anyByte() {
    return static_cast<char>(anyBetween(0, 255));
}

bool isUsedOrRefusedByName(std::string_view bytes) {
    const std::string message = useEverythingIn(bytes);
    return message.empty() || message.starts_with("it ") || message.find(" it") != std::string::npos;
}

TEST(HostileFile, AnUntouchedOneIsUsedWhole) {
    for (const int version : {1, 2, 3}) {
        EXPECT_EQ(useEverythingIn(tampered(fileOfVersion(version), "")), "");
    }
}

RC_GTEST_PROP(HostileFile, WithAnyValuesInItsTablesIsUsedOrRefused, ()) {
    std::string edits(anyBetween(12, 48), 0);
    std::ranges::generate(edits, anyByte);
    RC_ASSERT(isUsedOrRefusedByName(tampered(fileOfVersion(anyBetween(1, 3)), edits)));
}

RC_GTEST_PROP(HostileFile, WithAnyBytesChangedIsUsedOrRefused, ()) {
    std::string file = fileOfVersion(3);
    for (std::uint64_t left = anyBetween(1, 20); left > 0; --left) {
        file[anyBetween(0, file.size() - 1)] = anyByte();
    }
    RC_ASSERT(isUsedOrRefusedByName(file));
}

} // namespace
} // namespace fragscope::test
