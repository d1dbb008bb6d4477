#include "engine/os/files.h"
#include "engine/symbols/debug_files.h"
#include "tests/support/target.h"

#include <gtest/gtest.h>

namespace fragscope::test {
namespace {

TEST(AModule, HasTheBuildIdThatItWasLinkedWith) {
    for (const int bits : targetWidths()) {
        Target target(bits);
        const Target::Library library = target.loadLibrary();
        const CapturePtr capture = target.scan(Detail::Layout);
        const std::string_view id = capture->text(capture->moduleAt(library.base)->buildId);
        EXPECT_EQ(id, buildIdOfFile(pathFromUtf8(library.path)));
#if defined(_WIN32) && (defined(_MSC_VER) || defined(__clang__))
        // These linkers make up the signature themselves: a GUID and an age.
        EXPECT_EQ(id.size(), 33);
#else
        // MinGW's linker makes the id a PDB signature, with an age of 1.
        EXPECT_EQ(id, capture->traits().loadsPeImages ? "00112233445566778899AABBCCDDEEFF1"
                                                      : "00112233445566778899aabbccddeeff");
#endif
    }
}

} // namespace
} // namespace fragscope::test
