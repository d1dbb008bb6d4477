#include "engine/os/linux/read_ahead.h"
#include "tests/support/scratch.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <string>

namespace fragscope::test {
namespace {

TEST(ReadAhead, GivesTheWholeFileInOrderWithAThreadOrWithout) {
    const Scratch scratch;
    for (const std::size_t size : {0UL, 1UL, 96UL << 10, 192UL << 10, 3'000'001UL}) {
        std::string text;
        for (int number = 0; text.size() < size; ++number) {
            text += std::to_string(number);
        }
        text.resize(size);
        const FileDescriptor file(::open(scratch.write("text", text).c_str(), O_RDONLY));
        for (const bool withThread : {false, true}) {
            ReadAhead reader(file, withThread);
            std::string read;
            for (std::string_view block; !(block = reader.next().value()).empty();) {
                read += block;
            }
            EXPECT_TRUE(read == text) << size << ' ' << withThread;
        }
    }
}

TEST(ReadAhead, CanBeLeftInTheMiddleOfAnEndlessFileAndPassesOnAnError) {
    const FileDescriptor endless(::open("/dev/zero", O_RDONLY));
    EXPECT_FALSE(ReadAhead(endless, true).next().value().empty());
    const FileDescriptor folder(::open("/", O_RDONLY));
    EXPECT_EQ(ReadAhead(folder, true).next().error(), EISDIR);
}

} // namespace
} // namespace fragscope::test
