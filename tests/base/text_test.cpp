#include "engine/base/text.h"
#include "engine/base/units.h"

#include <gtest/gtest.h>

namespace fragscope::test {
namespace {

TEST(Text, InvalidBytesBecomeTheReplacementCharacter) {
    EXPECT_EQ(validUtf8("a\xffz"), "a\uFFFDz");
    EXPECT_EQ(validUtf8("cut \xe2\x82"), "cut \uFFFD");
    EXPECT_EQ(validUtf8("größe"), "größe");
}

TEST(Text, NothingPrintableCanDriveATerminal) {
    EXPECT_EQ(printable("\x1b[2J\r\n\t\x7f"), R"(\x1b[2J\x0d\n\x09\x7f)");
    EXPECT_EQ(printable("\xc2\x9b"), R"(\x9b)");
    const std::string rightToLeft{'\xe2', '\x80', '\xae'};
    EXPECT_EQ(printable("a" + rightToLeft), "a\\u202e");
    EXPECT_EQ(printable("日本語 ok"), "日本語 ok");
}

TEST(Units, SizesHaveThreeDigitsUnlessExact) {
    EXPECT_EQ(formatSize(0), "0 B");
    EXPECT_EQ(formatSize(1023), "1023 B");
    EXPECT_EQ(formatSize(64 * mebibyte), "64 MiB");
    EXPECT_EQ(formatSize(64 * mebibyte - 4096), "64.0 MiB");
    EXPECT_EQ(formatSize(1536 * kibibyte), "1.50 MiB");
    EXPECT_EQ(formatSize(10 * mebibyte - 4096), "10.0 MiB");
    EXPECT_EQ(formatSize(gibibyte - 4096), "1.00 GiB");
    EXPECT_EQ(formatSize(~Bytes{0}), "16.0 EiB");
    EXPECT_EQ(formatSizeChange(-4096), "-4 KiB");
    EXPECT_EQ(formatSizeChange(4096), "+4 KiB");
}

TEST(Units, CountsAndShares) {
    EXPECT_EQ(formatCount(-1234567), "-1,234,567");
    EXPECT_EQ(formatCount(-123), "-123");
    EXPECT_EQ(formatCount(1, "row"), "1 row");
    EXPECT_EQ(formatCount(65530, "row"), "65,530 rows");
    EXPECT_EQ(formatShare(0.9995), ">99%");
    EXPECT_EQ(formatShare(0.784), "78%");
}

TEST(Units, AddressesAreReadAsDebuggersAndLogsWriteThem) {
    for (const char* text : {"0x7ffe12c00000", " 7FFE12C00000\r\n", "00007ffe`12c00000", "0X7ffe'12c0_0000"}) {
        EXPECT_EQ(parseAddress(text), 0x7ffe12c00000) << text;
    }
    for (const char* text : {"", "0x", "libc", "-1", "0x10000000000000000"}) {
        EXPECT_EQ(parseAddress(text), std::nullopt) << text;
    }
}

} // namespace
} // namespace fragscope::test
