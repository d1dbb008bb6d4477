#include "app/demo/shapes.h"

#include "app/demo/system.h"

#include <chrono>
#include <memory>
#include <sstream>
#include <thread>

namespace fragscope::demo {
namespace {

constexpr std::size_t mebibyte = 1 << 20;
using Blocks = std::shared_ptr<std::vector<Block>>;

template <typename... Parts>
std::string sentence(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

Block allocate(std::size_t size, Access access) {
    const Block block = tryAllocate(size, access);
    if (block.empty()) {
        throw std::runtime_error(sentence("the system refused ", size, " bytes"));
    }
    return block;
}

void touch(Block block) {
    for (std::size_t offset = 0; offset < block.size(); offset += pageSize()) {
        block[offset] = std::byte{1};
    }
}

/// Stops early, and without error, when the address space is full.
Step allocateBlocks(const Blocks& blocks, std::size_t count, std::size_t mebibytes) {
    return [=] {
        blocks->reserve(count);
        while (blocks->size() < count) {
            const Block block = tryAllocate(mebibytes * mebibyte, Access::ReadWrite);
            if (block.empty()) {
                break;
            }
            touch(blocks->emplace_back(block).first(pageSize()));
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
        // Neighbours that differ in protection cannot merge, and the pages at each end keep others away.
        const Block block = allocate((count + 2) * pageSize(), Access::None);
        for (std::size_t i = 1; i <= count; ++i) {
            protect(block.subspan(i * pageSize(), pageSize()), i % 2 == 0 ? Access::Read : Access::ReadWrite);
        }
        return sentence("Made ", count, " mappings of one page each.");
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
    return {startLikeAnApplication, strandLibrary, allocateBlocks(blocks, 56, 40), releaseEveryOther(blocks)};
}

} // namespace

const std::vector<Shape>& shapes() {
    static const std::vector<Shape> all{
        {"tour", "Threads, a stranded library, then scattered free space", 0, tour},
        {"scattered-free", "Allocate COUNT blocks of 32 MiB, then free every other one", 120, scatteredFree},
        {"split-by-module", "Reserve COUNT MiB, load a library, release the reservation", 1200, splitByModule},
        {"eat", "Allocate and touch 1 MiB at each of COUNT steps", 100, eat},
        {"mappings", "Make COUNT mappings", 10000, mappings},
    };
    return all;
}

} // namespace fragscope::demo
