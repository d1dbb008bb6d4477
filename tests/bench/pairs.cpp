#include <array>
#include <cstdlib>
#include <thread>
#include <vector>

// Three million pairs of malloc and free, from stacks 8 to 15 deep. An argument spreads them over that many threads.
namespace {

thread_local std::array<void*, 4096> blocks;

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

// The stack depth also counts this function and the three frames below it.
[[gnu::always_inline]] inline void replaceBlocks(long count) {
    constexpr std::array entries{replaceBlock<3>, replaceBlock<4>, replaceBlock<5>, replaceBlock<6>,
                                 replaceBlock<7>, replaceBlock<8>, replaceBlock<9>, replaceBlock<10>};
    unsigned number = 1;
    for (long i = 0; i < count; ++i) {
        number = number * 1664525 + 1013904223;
        entries[number >> 29](number);
    }
}

} // namespace

int main(int argc, char** argv) {
    constexpr long pairs = 3'000'000;
    std::vector<std::jthread> threads(argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 0);
    for (std::jthread& thread : threads) {
        thread = std::jthread([count = pairs / std::ssize(threads)] { replaceBlocks(count); });
    }
    replaceBlocks(threads.empty() ? pairs : 0);
}
