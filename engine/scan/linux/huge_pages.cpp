#include "engine/scan/linux/huge_pages.h"

#include "engine/memory/linux/live_memory.h"

#include <random>

namespace fragscope {
namespace {

/// With fewer bytes on huge pages, it is not worth opening the target's memory.
constexpr Bytes leastWorthSampling = 32 * mebibyte;
/// The samples are divided among the mappings by size. This many estimate the total to about 5 percentage points.
constexpr Bytes sampleCount = 512;
/// Each mapping gets at least one sample, until this many have been taken in all.
constexpr Bytes mostSamples = 4096;

Bytes hugeBytesOf(const ProcMaps& maps, std::size_t index) {
    const Mapping& mapping = maps.mappings[index];
    return mapping.shared || maps.backingOf(mapping).inode != 0 ? 0 : maps.counters[index][Counter::Huge].value_or(0);
}

/// Divides the runs of huge pages into `count` equal parts, and picks one small page from each.
std::vector<Address> pagesToSample(const PageSet& pages, Bytes hugeBytes, Bytes count, Bytes pageSize) {
    // Picks a random place in each part, since a fixed stride could keep hitting the one page that is written.
    std::minstd_rand random(
        static_cast<std::uint32_t>(pages.runs().empty() ? 1 : pages.runs().front().range.start / pageSize));
    const Bytes part = hugeBytes / count;
    std::vector<Address> addresses;
    Bytes passed = 0;
    Bytes next = random() * pageSize % part;
    for (const PageRun& run : pages.runs()) {
        const Bytes size = run.state.huge ? run.range.size() : 0;
        for (; next < passed + size && addresses.size() < count;
             next = addresses.size() * part + random() * pageSize % part) {
            addresses.push_back(alignDown(run.range.start + (next - passed), pageSize));
        }
        passed += size;
    }
    return addresses;
}

} // namespace

void sampleBlankHugePages(const ProcDir& task, const PageMap& pageMap, ProcMaps& maps, Bytes pageSize) {
    Bytes total = 0;
    for (std::size_t i = 0; i < maps.counters.size(); ++i) {
        total += hugeBytesOf(maps, i);
    }
    if (total < leastWorthSampling) {
        return;
    }
    const auto memory = LiveMemory::open(task);
    std::vector<char> page(pageSize);
    const std::vector<char> zeros(pageSize);
    Bytes taken = 0;
    for (std::size_t i = 0; memory && i < maps.counters.size() && taken < mostSamples; ++i) {
        const Bytes huge = hugeBytesOf(maps, i);
        if (huge == 0) {
            continue;
        }
        const PageSet pages = pageMap.readPages(maps, maps.mappings[i].range, Progress());
        Bytes read = 0;
        Bytes blank = 0;
        for (const Address address :
             pagesToSample(pages, huge, std::max<Bytes>(sampleCount * huge / total, 1), pageSize)) {
            const bool whole = memory->read(address, page).empty();
            read += whole ? 1 : 0;
            blank += whole && page == zeros ? 1 : 0;
        }
        taken += std::max<Bytes>(read, 1);
        if (read > 0) {
            maps.counters[i].set(Counter::HugeBlank, alignDown(huge / read * blank, pageSize));
        }
    }
}

} // namespace fragscope
