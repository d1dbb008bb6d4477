#include <array>
#include <cstdlib>

// Three million pairs of malloc and free, from stacks 8 to 15 deep.
namespace {

std::array<void*, 4096> blocks;

template <int depth>
[[gnu::noinline]] void replaceBlock(unsigned number) {
    if constexpr (depth == 0) {
        void*& block = blocks[(number >> 8) % blocks.size()];
        std::free(block);
        block = std::malloc(16 + (number >> 20) % 512);
    } else {
        replaceBlock<depth - 1>(number);
    }
}

} // namespace

int main() {
    // The stack depth also counts main and the three C library frames below it.
    constexpr std::array entries{replaceBlock<3>, replaceBlock<4>, replaceBlock<5>, replaceBlock<6>,
                                 replaceBlock<7>, replaceBlock<8>, replaceBlock<9>, replaceBlock<10>};
    unsigned number = 1;
    for (int i = 0; i < 3'000'000; ++i) {
        number = number * 1664525 + 1013904223;
        entries[number >> 29](number);
    }
}
