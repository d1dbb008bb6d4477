#include "app/demo/shapes.h"

#include "app/demo/steps.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace fragscope::demo {
namespace {

/// Stops early, and without error, when the address space is full.
Step allocateBlocks(const Blocks& blocks, std::size_t count, std::size_t mebibytes) {
    return [=] {
        *blocks = allocateUpTo(count, mebibytes * mebibyte, Access::ReadWrite);
        for (const Block block : *blocks) {
            touch(block.first(pageSize()));
        }
        return sentence("Allocated ", blocks->size(), " blocks of ", mebibytes, " MiB.");
    };
}

Step releaseEveryOther(const Blocks& blocks) {
    return [=] {
        std::size_t released = 0;
        for (std::size_t i = 1; i < blocks->size(); i += 2) {
            release((*blocks)[i]);
            released += (*blocks)[i].size();
        }
        return sentence("Freed every other block: ", released / mebibyte, " MiB came back, but not in one piece.");
    };
}

Step reserve(const Blocks& blocks, std::size_t mebibytes) {
    return [=] {
        blocks->push_back(allocate(mebibytes * mebibyte, Access::None));
        return sentence("Reserved ", mebibytes, " MiB for a moment.");
    };
}

std::vector<Step> splitByModule(std::size_t mebibytes) {
    const auto reservation = std::make_shared<std::vector<Block>>();
    return {reserve(reservation, mebibytes),
            [=] { return sentence("Loaded a library, which landed near ", loadPlugin(reservation->front()), "."); },
            [=] {
                release(reservation->front());
                return std::string("Released the reservation. The library is left in the middle of free space.");
            }};
}

std::vector<Step> scatteredFree(std::size_t count) {
    const auto blocks = std::make_shared<std::vector<Block>>();
    return {allocateBlocks(blocks, count, 32), releaseEveryOther(blocks)};
}

std::vector<Step> eat(std::size_t count) {
    const auto eaten = std::make_shared<std::size_t>(0);
    const Step bite = [eaten] {
        touch(allocate(mebibyte, Access::ReadWrite));
        return sentence("Ate 1 MiB, ", ++*eaten, " MiB in all.");
    };
    return std::vector<Step>(count, bite); // NOLINT(modernize-return-braced-init-list): braces would make a list
}

std::vector<Step> mappings(std::size_t count) {
    return {[count] {
        // Neighbours that differ in protection cannot merge. A spare page at each end keeps other mappings away.
        const Block block = allocate((count + 2) * pageSize(), Access::None);
        for (std::size_t i = 1; i <= count; ++i) {
            protect(block.subspan(i * pageSize(), pageSize()), i % 2 == 0 ? Access::Read : Access::ReadWrite);
        }
        return sentence("Made ", count, " mappings of one page each.");
    }};
}

std::vector<Step> spaceExhausted(std::size_t count) {
    return {[count] {
        // Reserve large blocks first, then smaller ones in the gaps, until only scraps are free.
        std::size_t total = 0;
        std::size_t made = 0;
        for (std::size_t size = std::size_t{1} << (sizeof(void*) == 4 ? 28 : 40); size >= 64 * mebibyte; size /= 2) {
            const std::size_t more = allocateUpTo(count - made, size, Access::None).size();
            made += more;
            total += more * (size / mebibyte);
        }
        return sentence("Reserved ", total, " MiB in ", made, " blocks, and touched none of it.");
    }};
}

std::vector<Step> stackLeak(std::size_t count) {
    return {[count] {
        std::size_t leaked = 0;
        while (leaked < count && tryLeakStack()) {
            ++leaked;
        }
        return sentence("Left ", leaked, " stacks behind", leaked < count ? ", and the next was refused." : ".");
    }};
}

std::vector<Step> alignment(std::size_t count) {
    return {[count] {
        // The pages alternate between low and high in their slots, which leaves gaps longer than a slot.
        constexpr std::size_t slot = 4 * mebibyte;
        std::size_t placed = 0;
        for (std::size_t i = 0; i < count && i <= UINTPTR_MAX / slot; ++i) {
            placed += tryReservePageAt(i * slot + (i % 2 == 0 ? 1 : 3) * mebibyte) ? 1 : 0;
        }
        return sentence("Reserved one page in each of ", placed, " slots of 4 MiB. Try: fit PID 4M --align 4M");
    }};
}

std::vector<Step> window(std::size_t /*count*/) {
    return {[] {
        if (!tryReservePageAt(0x48000000)) {
            throw std::runtime_error("the page at 0x48000000 is taken");
        }
        return std::string("Reserved one page at 0x48000000. Try: fit PID 256M --within 0x40000000-0x50000000");
    }};
}

std::string startLikeAnApplication() {
    constexpr int threads = 6;
    for (int i = 0; i < threads; ++i) {
        std::thread([] { std::this_thread::sleep_for(std::chrono::hours(24 * 365)); }).detach();
    }
    const Block arena = allocate(256 * mebibyte, Access::None);
    protect(arena.first(48 * mebibyte), Access::ReadWrite);
    touch(arena.first(8 * mebibyte));
    return sentence("Started ", threads, " threads and reserved 256 MiB, as an application might.");
}

std::vector<Step> tour(std::size_t /*count*/) {
    const auto blocks = std::make_shared<std::vector<Block>>();
    const Step strandLibrary = [] {
        for (const Step& step : splitByModule(1200)) {
            step();
        }
        return std::string("Loaded a library while 1200 MiB was reserved. It now splits the largest free block.");
    };
    const Step leaveHoles = [] {
        for (const Step& step : heapHoles(100'000)) {
            step();
        }
        return std::string("Filled 200 MB of heap with requests and a few sessions, then freed the requests. The heap "
                           "cannot shrink: see the Heap panel.");
    };
    return {startLikeAnApplication, strandLibrary, allocateBlocks(blocks, 88, 40), releaseEveryOther(blocks),
            leaveHoles};
}

std::vector<Shape> allShapes() {
    std::vector<Shape> all{
        {"tour", "Threads, a stranded library, scattered free space, then a heap with holes", 0, tour},
        {"eat", "Allocate and touch 1 MiB at each of COUNT steps", 100, eat},
        {"mappings", "Make COUNT mappings", 10000, mappings},
        {"scattered-free", "Allocate COUNT blocks of 32 MiB, then free every other one", 120, scatteredFree},
        {"split-by-module", "Reserve COUNT MiB, load a library, release the reservation", 1200, splitByModule},
        {"space-exhausted", "Fill the address space with up to COUNT reservations", 1000, spaceExhausted},
        {"stack-leak", "Leave up to COUNT stacks behind, with no thread on them", 600, stackLeak},
        {"alignment", "Reserve a page in each of the first COUNT slots of 4 MiB", 1024, alignment},
        {"window", "Reserve a page inside a range that is needed whole", 0, window},
    };
    std::ranges::copy(shapesOfThisSystem(), std::back_inserter(all));
    std::ranges::copy(shapesOfTheHeap(), std::back_inserter(all));
    std::ranges::copy(shapesForTracing(), std::back_inserter(all));
    return all;
}

} // namespace

const std::vector<Shape>& shapes() {
    static const std::vector<Shape> all = allShapes();
    return all;
}

} // namespace fragscope::demo
