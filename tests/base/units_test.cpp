#include "engine/base/units.h"
#include "tests/support/captures.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

TEST(Sizes, AreReadAsPeopleWriteThem) {
    const std::vector<std::pair<const char*, Bytes>> cases{{"4096", 4096},
                                                           {"0x1000", 4096},
                                                           {"0X1B", 27},
                                                           {"512M", 512 * mebibyte},
                                                           {"512 MiB", 512 * mebibyte},
                                                           {" 512mb\r\n", 512 * mebibyte},
                                                           {"512\u00a0MiB", 512 * mebibyte},
                                                           {"1.5GB", 1536 * mebibyte},
                                                           {".5k", 512},
                                                           {"12 bytes", 12},
                                                           {"0.1K", 103},
                                                           {"9007199254740993", 9007199254740993},
                                                           {"15E", Bytes{15} << 60}};
    for (const auto& [text, size] : cases) {
        EXPECT_EQ(valueOf(parseSize(text)), size) << text;
    }
}

TEST(Sizes, ThatCannotBeReadSayWhy) {
    for (const char* const text : {"", "M", "lots", "-1", "1..5M", "5 X", "1e3", "4MM", "0x", ".", "1 000"}) {
        EXPECT_THAT(errorOf(parseSize(text)), HasSubstr("is not a size")) << text;
    }
    EXPECT_THAT(errorOf(parseSize("1,5 GB")), HasSubstr("comma"));
    EXPECT_THAT(errorOf(parseSize("1.5")), HasSubstr("fraction of a byte"));
    EXPECT_THAT(errorOf(parseSize("16E")), HasSubstr("more than any address space"));
    EXPECT_THAT(errorOf(parseSize(std::string(400, '9'))), HasSubstr("more than any address space"));
}

TEST(Ranges, AreReadInHexadecimalOrAsSizes) {
    for (const char* const text : {"0x40000000-0x80000000", "1G-2G", "0x40000000 – 0x80000000", "1073741824-2GiB"}) {
        EXPECT_EQ(valueOf(parseRange(text)), (Range{gibibyte, 2 * gibibyte})) << text;
    }
    EXPECT_EQ(valueOf(parseRange("7f000000-7fff0000")), (Range{0x7f000000, 0x7fff0000}));
    EXPECT_THAT(errorOf(parseRange("40000000-80000000")), HasSubstr("decimal or hexadecimal"));
    EXPECT_THAT(errorOf(parseRange("2G-1G")), HasSubstr("does not end after"));
    EXPECT_THAT(errorOf(parseRange("1G")), HasSubstr("not a range"));
    EXPECT_THAT(errorOf(parseRange("low-high")), HasSubstr(R"("low" is not an address)"));
}

} // namespace
} // namespace fragscope::test
