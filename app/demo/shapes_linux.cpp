#include "app/demo/steps.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <latch>
#include <thread>

namespace fragscope::demo {
namespace {

/// The last piece is kept, so the arena cannot shrink from its top.
void useAndFreeMemory() {
    constexpr std::size_t pieceSize = 16 * kibibyte;
    constexpr std::size_t pieceCount = 12 * mebibyte / pieceSize;
    std::vector<std::vector<char>> pieces(pieceCount, std::vector<char>(pieceSize, 1));
    [[maybe_unused]] const auto* const kept = std::make_unique<std::vector<char>>(std::move(pieces.back())).release();
}

std::vector<Step> mallocArenas(std::size_t count) {
    return {[count] {
        // The default limit is eight arenas a core. A fixed limit makes the shape the same on any machine.
        ::mallopt(M_ARENA_MAX, static_cast<int>(count) + 1);
        // An arena is reused once its thread has ended, so no thread may end until every thread has an arena.
        std::latch allDone(static_cast<std::ptrdiff_t>(count));
        std::vector<std::jthread> threads(count);
        std::ranges::generate(threads, [&] {
            return std::jthread([&] {
                useAndFreeMemory();
                allDone.arrive_and_wait();
            });
        });
        threads.clear();
        return sentence("Ran ", count, " threads, which each used 12 MiB and freed nearly all of it.");
    }};
}

std::vector<Step> mapCount(std::size_t count) {
    return {[count] {
        const Block block = allocate(2 * count * pageSize(), Access::Read);
        std::size_t calls = 0;
        while (calls < count && ::mprotect(&block[2 * calls * pageSize()], pageSize(), PROT_READ | PROT_WRITE) == 0) {
            ++calls;
        }
        return sentence("Protected every second page, ", calls, " times", calls < count ? ", until it failed." : ".");
    }};
}

std::vector<Step> addressLimit(std::size_t mebibytes) {
    return {[mebibytes] {
        const rlim_t size = rlim_t{mebibytes} * mebibyte;
        if (const rlimit limit{size, size}; ::setrlimit(RLIMIT_AS, &limit) != 0) {
            throw std::system_error(errno, std::generic_category(), "setrlimit");
        }
        constexpr std::size_t wanted = sizeof(void*) == 4 ? 2304 : 10240;
        const bool granted = !tryAllocate(wanted * mebibyte, Access::None).empty();
        return sentence("Set ulimit -v to ", mebibytes, " MiB. A reservation of ", wanted, " MiB then ",
                        granted ? "succeeded." : "failed.");
    }};
}

std::vector<Step> hugePageBloat(std::size_t mebibytes) {
    return {[mebibytes] {
        constexpr std::size_t hugePage = 2 * mebibyte;
        const Block room = allocate(mebibytes * mebibyte + hugePage, Access::ReadWrite);
        const Block block =
            room.subspan(-reinterpret_cast<std::uintptr_t>(room.data()) % hugePage, mebibytes * mebibyte);
        if (::madvise(block.data(), block.size(), MADV_HUGEPAGE) != 0) {
            throw std::runtime_error("this kernel has no transparent huge pages");
        }
        touch(block, hugePage);
        return sentence("Advised huge pages on ", mebibytes, " MiB, and wrote one byte in every 2 MiB.");
    }};
}

} // namespace

std::vector<Shape> shapesOfThisSystem() {
    return {{"malloc-arenas", "Have COUNT threads each use and free some memory", 32, mallocArenas},
            {"map-count", "Protect every second page, COUNT times or until it fails",
             sizeof(void*) == 4 ? 100'000U : 1'000'000U, mapCount},
            {"address-limit", "Set ulimit -v to COUNT MiB, then ask for a large reservation", 2048, addressLimit},
            {"huge-page-bloat", "Advise huge pages on COUNT MiB, and touch it sparsely", 128, hugePageBloat}};
}

} // namespace fragscope::demo
