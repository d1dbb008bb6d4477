#include "tests/support/target.h"

#include <gtest/gtest.h>

namespace fragscope::test {
namespace {

TEST(AModule, HasTheBuildIdThatItWasLinkedWith) {
    for (const int bits : targetWidths()) {
        Target target(bits);
        const Address base = target.loadLibrary().base;
        const CapturePtr capture = target.scan(Detail::Layout);
        // MinGW's linker makes the id a PDB signature, with an age of 1.
        EXPECT_EQ(capture->text(capture->moduleAt(base)->buildId), capture->traits().loadsPeImages
                                                                       ? "00112233445566778899AABBCCDDEEFF1"
                                                                       : "00112233445566778899aabbccddeeff");
    }
}

} // namespace
} // namespace fragscope::test
