#include "engine/import/windows/structures.h"

#include "engine/base/byte_view.h"

#include <fmt/format.h>

#include <map>

namespace fragscope {
namespace {

constexpr Bytes windowsPage = 4 * kibibyte;

constexpr std::uint64_t ntHeapSignature = 0xffeeffee;
constexpr std::uint64_t segmentHeapSignature = 0xddeeddee;
/// A limit far above real use, because the target may have corrupted its count of heaps.
constexpr std::uint64_t mostHeaps = 4096;

/// Field offsets in the TEB, the PEB and a heap segment, for one bitness. A WoW64 process has both layouts.
struct Layout {
    int bits;
    std::size_t pointerSize;
    Bytes tebSize;
    std::size_t tebStackLimit;
    std::size_t tebSelf;
    std::size_t tebPeb;
    std::size_t pebProcessHeap;
    std::size_t pebHeapCount;
    std::size_t pebHeapList;
    std::size_t heapSignature;
    std::size_t heapOwner;
};

constexpr Layout layout32{32, 4, windowsPage, 0x08, 0x18, 0x30, 0x18, 0x88, 0x90, 0x08, 0x18};
constexpr Layout layout64{64, 8, 2 * windowsPage, 0x10, 0x30, 0x60, 0x30, 0xe8, 0xf0, 0x10, 0x28};

class Finder {
public:
    explicit Finder(const WindowsMemory& memory) : memory_(memory) {}

    std::vector<Landmark> run(std::span<const WindowsThread> threads) && {
        mark({{sharedUserData, sharedUserData + windowsPage}, Role::System, "shared user data"});
        for (const WindowsThread& thread : threads) {
            // Under WoW64 the first field of the 64-bit TEB points to the 32-bit one.
            const bool wide = isTeb(thread.teb, layout64);
            const Address narrow = wide ? readNumber(thread.teb, layout64.pointerSize) : thread.teb;
            if (memory_.bits == 32 && isTeb(narrow, layout32)) {
                addThread(thread, narrow, layout32);
            }
            if (wide) {
                addThread(thread, thread.teb, layout64);
            }
        }
        addUnlistedHeaps();

        return keptApart(std::move(found_));
    }

private:
    std::string readBytes(Range range) const {
        const Region* const block = blockAt(memory_.blocks, range.start);
        const Protection access = block ? block->protection.value_or(Protection{}) : Protection{};
        return block && access.read && !access.guard ? memory_.bytes.readWhilePresent(range.intersection(block->range))
                                                     : std::string();
    }

    std::uint64_t readNumber(Address address, std::size_t width) const {
        return littleEndianAt(readBytes({address, address + width}), 0, width).value_or(0);
    }

    bool isTeb(Address address, const Layout& layout) const {
        return address != 0 && readNumber(address + layout.tebSelf, layout.pointerSize) == address;
    }

    /// Records the landmark. Returns false if its start is free or already has a landmark.
    bool mark(const Landmark& landmark) {
        const Address start = landmark.range.start;
        return blockAt(memory_.blocks, start) != nullptr && found_.try_emplace(start, landmark).second;
    }

    std::string_view widthNote(const Layout& layout) const { return layout.bits == memory_.bits ? "" : "64-bit "; }

    void addThread(const WindowsThread& thread, Address teb, const Layout& layout) {
        const std::uint32_t id = thread.id;
        const auto pointer = [&](std::size_t offset) { return readNumber(teb + offset, layout.pointerSize); };
        mark({{teb, teb + layout.tebSize}, Role::System, fmt::format("{}TEB of thread {}", widthNote(layout), id), id});
        mark({allocationAt(memory_.blocks, pointer(layout.tebStackLimit)), Role::Stack,
              fmt::format("{}stack of thread {}", widthNote(layout), id), id, thread.name});
        const Address peb = pointer(layout.tebPeb);
        if (mark({{peb, peb + windowsPage}, Role::System, fmt::format("{}PEB", widthNote(layout))})) {
            addListedHeaps(peb, layout);
        }
    }

    void addListedHeaps(Address peb, const Layout& layout) {
        const std::size_t width = layout.pointerSize;
        const Address processHeap = readNumber(peb + layout.pebProcessHeap, width);
        heapNames_.try_emplace(processHeap, fmt::format("{}process heap", widthNote(layout)));
        addHeapPart(processHeap, processHeap);

        const Address list = readNumber(peb + layout.pebHeapList, width);
        const std::uint64_t count = std::min(readNumber(peb + layout.pebHeapCount, 4), mostHeaps);
        for (std::uint64_t i = 0; i < count; ++i) {
            const Address heap = readNumber(list + i * width, width);
            addHeapPart(heap, heap);
        }
    }

    void addHeapPart(Address part, Address heap) {
        const auto name = heapNames_.try_emplace(heap, fmt::format("heap {:#x}", heap)).first;
        mark({allocationAt(memory_.blocks, part), Role::Heap, name->second});
    }

    /// The heap that an allocation belongs to, if it starts with a heap's signature.
    std::optional<Address> heapOf(Address base) const {
        const std::string start = readBytes({base, base + layout64.heapOwner + layout64.pointerSize});
        for (const Layout& layout : {layout32, layout64}) {
            const auto signature = littleEndianAt(start, layout.heapSignature, 4);
            if (signature == ntHeapSignature) {
                const Address owner = littleEndianAt(start, layout.heapOwner, layout.pointerSize).value_or(0);
                const bool ownerIsHeap = readNumber(owner + layout.heapSignature, 4) == ntHeapSignature;
                return ownerIsHeap ? owner : base;
            }
            if (signature == segmentHeapSignature) {
                return base;
            }
        }
        return std::nullopt;
    }

    // The PEB lists only the first segment of each heap. Since Windows 11 24H2 it also lists only the first heap.
    void addUnlistedHeaps() {
        for (const Region& block : memory_.blocks) {
            const Address base = block.range.start;
            const bool worthReading = base == block.allocationBase && block.kind == Kind::Private &&
                                      !found_.contains(base) &&
                                      (memory_.workingSet == nullptr || memory_.workingSet->holds(base));
            if (const auto heap = worthReading ? heapOf(base) : std::nullopt) {
                addHeapPart(base, *heap);
            }
        }
    }

    const WindowsMemory& memory_;
    std::map<Address, Landmark> found_;
    std::map<Address, std::string> heapNames_;
};

} // namespace

std::vector<Landmark> keptApart(std::map<Address, Landmark> byStart) {
    std::vector<Landmark> landmarks;
    for (auto& [start, landmark] : byStart) {
        if (landmarks.empty() || landmarks.back().range.end <= start) {
            landmarks.push_back(std::move(landmark));
        }
    }
    return landmarks;
}

std::vector<Landmark> findLandmarks(const WindowsMemory& memory, std::span<const WindowsThread> threads) {
    return Finder(memory).run(threads);
}

} // namespace fragscope
