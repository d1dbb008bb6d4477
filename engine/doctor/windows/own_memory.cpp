#include "engine/doctor/own_memory.h"

#include "engine/os/windows/system.h"

#include <psapi.h>

#include <array>

namespace fragscope::own_memory {
namespace {

constexpr std::size_t pageSize = 4 * kibibyte;

char* reserve(char* place, std::size_t size) {
    return static_cast<char*>(::VirtualAlloc(place, size, MEM_RESERVE, PAGE_NOACCESS));
}

} // namespace

char* reserveAndCommitHalf(std::size_t size) {
    char* const start = reserve(nullptr, size);
    return start && ::VirtualAlloc(start + size / 2, size / 2, MEM_COMMIT, PAGE_READWRITE) ? start : nullptr;
}

Bytes usedBytes() {
    Bytes used = 0;
    MEMORY_BASIC_INFORMATION block{};
    for (Address at = 0; ::VirtualQuery(toPointer(at), &block, sizeof(block)) != 0; at += block.RegionSize) {
        used += block.State == MEM_FREE ? 0 : block.RegionSize;
    }
    return used;
}

std::optional<Bytes> residentBytesIn(char* start, std::size_t size) {
    Bytes resident = 0;
    for (std::size_t offset = 0; offset < size; offset += pageSize) {
        PSAPI_WORKING_SET_EX_INFORMATION page{.VirtualAddress = start + offset};
        if (::QueryWorkingSetEx(::GetCurrentProcess(), &page, sizeof(page)) == 0) {
            return std::nullopt;
        }
        resident += (page.VirtualAttributes.Flags & 1) != 0 ? pageSize : 0;
    }
    return resident;
}

// Reserving terabytes is slow, so this looks only between two fences. The lower one ends inside a granule.
LargestRequest largestRequest() {
    constexpr std::size_t span = 512 * mebibyte;
    constexpr std::size_t granule = 64 * kibibyte;
    char* const start = reserve(nullptr, span);
    ::VirtualFree(start, 0, MEM_RELEASE);
    if (!start || !reserve(start, pageSize) || !reserve(start + span - granule, granule)) {
        return {};
    }
    std::size_t granted = 0;
    for (std::size_t step = span; step >= pageSize; step /= 2) {
        if (char* const block = reserve(start + granule, granted + step)) {
            granted += step;
            ::VirtualFree(block, 0, MEM_RELEASE);
        }
    }
    return {granted, {toAddress(start), toAddress(start + span)}};
}

Bytes heapBytesInUse() {
    std::array<HANDLE, 64> heaps{};
    const DWORD count = ::GetProcessHeaps(static_cast<DWORD>(heaps.size()), heaps.data());
    Bytes inUse = 0;
    for (HANDLE heap : std::span(heaps).first(count <= heaps.size() ? count : 0)) {
        ::HeapLock(heap);
        for (PROCESS_HEAP_ENTRY entry{}; ::HeapWalk(heap, &entry) != 0;) {
            inUse += (entry.wFlags & PROCESS_HEAP_ENTRY_BUSY) != 0 ? entry.cbData + entry.cbOverhead : 0;
        }
        ::HeapUnlock(heap);
    }
    return inUse;
}

} // namespace fragscope::own_memory
