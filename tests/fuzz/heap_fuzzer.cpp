// The input is a list of changes to a copy of a real heap. Besides crashes, it looks for sums that do not add up.

#include "engine/base/byte_view.h"
#include "tests/heap/heap_image.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name for it
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using fragscope::test::HeapImage;
    constexpr std::size_t changeSize = 12;
    static const std::vector<HeapImage> originals =
        std::string_view(FRAGSCOPE_FORMAT) == "glibc-heap"
            ? std::vector{HeapImage::ofVariedHeap(64), HeapImage::ofVariedHeap(32)}
            : HeapImage::ofOtherAllocators();
    const auto number = [input = std::string_view(data, size)](std::size_t offset, std::size_t width) {
        return fragscope::littleEndianAt(input, offset, width).value_or(0);
    };
    HeapImage image = originals.at(number(0, 1) % originals.size());
    for (std::size_t at = 1; at + changeSize <= std::min<std::size_t>(size, 50 * changeSize); at += changeSize) {
        if (const std::uint64_t how = number(at + 3, 1); how < 248) {
            image.damage(number(at, 3), how, number(at + 4, 8));
        } else {
            const fragscope::Range piece = image.pieces()[number(at, 3) % image.pieces().size()].range;
            const fragscope::Address start = fragscope::alignDown(piece.start + number(at + 4, 8) % piece.size(), 4096);
            image.swapOut({start, start + 4096});
        }
    }
    image.read(number(0, 1) / 2 % 2 == 1);
    return 0;
}
