#include "engine/heap/python/python_reader.h"

#include "engine/heap/python/arena_table.h"
#include "engine/heap/python/object_namer.h"
#include "engine/model/naming.h"
#include "engine/symbols/export_table.h"

#include <fmt/format.h>

namespace fragscope::python {
namespace {

constexpr std::size_t mostBlocksInAPool = 1024;

/// Py_Version is exported from 3.11 on. Before that, only the file's name tells.
std::string versionOf(const HeapTarget& target, const Module& module, const ExportTable& exports) {
    if (const auto number = target.memoryOrFiles().numberAt(exports.find("Py_Version").value_or(0), 4)) {
        return fmt::format("{}.{}.{}", *number >> 24, *number >> 16 & 0xff, *number >> 8 & 0xff);
    }
    std::string_view name = fileName(target.capture.text(module.path));
    name.remove_prefix(std::min(name.find("3."), name.size()));
    return std::string(name.substr(0, name.find_first_not_of("0123456789", 2)));
}

/// From 3.13 on, the runtime's state starts with a cookie, the version and this flag.
bool isFreeThreaded(const HeapTarget& target, const ExportTable& exports) {
    const Address state = exports.find("_PyRuntime").value_or(0);
    return target.memory.readWhilePresent({state, state + 8}) == "xdebugpy" && target.wordAt(state + 16) == 1U;
}

RangeSet rangesOf(const ArenaTable& table) {
    std::vector<Range> ranges;
    std::ranges::transform(table.arenas, std::back_inserter(ranges), &PoolArena::range);
    return RangeSet(std::move(ranges));
}

class PoolWalk {
public:
    PoolWalk(const HeapTarget& target, const ArenaTable& table, AllocatorReading& reading)
        : target_(target), poolSize_(table.poolSize), reading_(reading), writer_(reading),
          namer_(target, rangesOf(table), reading.heap.kinds) {}

    // The headers of pools count as free, as they do in Python's own figures.
    void addArena(const PoolArena& arena) {
        if (!writer_.open(arena.range, 0)) {
            return;
        }
        for (Address start = arena.pools.start; start < arena.pools.end; start += buffer_.size()) {
            const auto copied = std::span(buffer_).first(std::min<Bytes>(buffer_.size(), arena.pools.end - start));
            target_.copy(start, copied);
            for (Bytes offset = 0; offset < copied.size(); offset += poolSize_) {
                const Range pool{start + offset, start + offset + poolSize_};
                const bool isMissing = target_.isMissing(pool);
                if (isMissing || !addPool(pool.start, copied.subspan(offset, poolSize_))) {
                    writer_.add(pool, BlockState::Unread);
                    reading_.heap.wasBusy = reading_.heap.wasBusy || (!isMissing && target_.capture.pages() != nullptr);
                }
            }
        }
        writer_.close();
    }

private:
    /// Adds nothing, and returns false, unless the pool's count agrees with its list of free blocks.
    bool addPool(Address start, std::span<const char> bytes) {
        const auto header = recordIn<PoolHeader>(bytes.data());
        const Bytes size = header.blockSize();
        if (!header.fits(poolSize_) || header.firstUntouched > poolSize_ || header.firstUntouched < sizeof(header)) {
            return false;
        }
        if (header.blocksInUse == 0) {
            return true;
        }
        const Bytes touched = (header.firstUntouched - sizeof(header)) / size;
        std::bitset<mostBlocksInAPool> isFree;
        for (Address block = header.firstFree; block != 0; block = wordIn<Address>(&bytes[block - start])) {
            const Bytes offset = block - start - sizeof(header);
            if (offset % size != 0 || offset / size >= touched || isFree[offset / size]) {
                return false;
            }
            isFree[offset / size] = true;
        }
        if (touched - isFree.count() != header.blocksInUse) {
            return false;
        }
        for (Bytes i = 0, offset = sizeof(header); i < touched; ++i, offset += size) {
            if (!isFree[i]) {
                writer_.add({start + offset, start + offset + size}, BlockState::Live,
                            namer_.kindOf(bytes.subspan(offset, size)));
            }
        }
        return true;
    }

    const HeapTarget& target_;
    Bytes poolSize_;
    AllocatorReading& reading_;
    SpanWriter writer_;
    ObjectNamer namer_;
    std::vector<char> buffer_ = std::vector<char>(MemoryWindow::largest);
};

} // namespace

AllocatorReading read(const HeapTarget& target, const Module& module) {
    const LayeredMemory memory = target.memoryOrFiles();
    const ExportTable exports(memory, module.range);
    const std::string version = versionOf(target, module, exports);
    if (isFreeThreaded(target, exports)) {
        return recognisedOnly(AllocatorName::Pymalloc, version,
                              "A free-threaded Python has no pools, and keeps its objects in a mimalloc of its own.");
    }
    const auto table = findArenaTable(target, module);
    if (!table || !table->isWhole) {
        return recognisedOnly(
            AllocatorName::Pymalloc, version,
            table || target.isMissing(module.range)
                ? stateIsMissing
                : "No pools were found. PYTHONMALLOC turns them off, or this version lays them out in an unknown way.");
    }
    AllocatorReading reading{
        {.allocators = {{AllocatorName::Pymalloc, version}}, .arenas = {{0, ArenaRole::Heap, table->start}}}};
    reading.blocks.reserve(std::min(rangesOf(*table).size(), target.readable.size()) / 16);
    PoolWalk walk(target, *table, reading);
    for (std::size_t i = 0; i < table->arenas.size() && !target.progress.cancelled(); ++i) {
        walk.addArena(table->arenas[i]);
        target.progress.report(i, table->arenas.size());
    }
    return reading;
}

} // namespace fragscope::python
