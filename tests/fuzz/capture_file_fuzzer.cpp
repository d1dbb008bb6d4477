// An input is a capture file itself, or else edits to the values in a sound one, which get past SQLite's own checks.

#include "engine/store/database/file_header.h"
#include "tests/faults/hostile_file.h"
#include "tests/support/scratch.h"

#include <array>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name for it
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace fragscope::test;
    static const std::array sound{readFile(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/2.fragscope"),
                                  readFile(FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/3.fragscope")};
    const std::string_view input(data, size);
    useEverythingIn(fragscope::startsAsDatabase(input) ? std::string(input)
                                                       : tampered(sound[size % sound.size()], input));
    return 0;
}
