#include "engine/memory/windows/resident_memory.h"

#include <psapi.h>

#include <vector>

namespace fragscope {
namespace {

constexpr Bytes smallPage = 4 * kibibyte;

/// Pages from an address on that are all present or all absent.
struct AlikePages {
    Address end = 0;
    bool arePresent = false;
};

AlikePages pagesFrom(HANDLE process, Address start, Bytes most) {
    MEMORY_BASIC_INFORMATION block{};
    if (::VirtualQueryEx(process, toPointer(start), &block, sizeof(block)) == 0) {
        return {UINT64_MAX};
    }
    const Address end = toAddress(block.BaseAddress) + block.RegionSize;
    if (block.State != MEM_COMMIT || (block.Protect & (PAGE_GUARD | PAGE_NOACCESS)) != 0) {
        return {end};
    }
    std::vector<PSAPI_WORKING_SET_EX_INFORMATION> pages;
    for (Address page = alignDown(start, smallPage); page < std::min(end, start + most); page += smallPage) {
        pages.push_back({.VirtualAddress = toPointer(page)});
    }
    // Only Wine refuses this to someone who may read the memory.
    if (::QueryWorkingSetEx(process, pages.data(), static_cast<DWORD>(pages.size() * sizeof(pages.front()))) == 0) {
        return {end, true};
    }
    const auto isPresent = [](const auto& page) { return (page.VirtualAttributes.Flags & 1) != 0; };
    const auto alike = std::ranges::find(pages, !isPresent(pages.front()), isPresent) - pages.begin();
    return {alignDown(start, smallPage) + alike * smallPage, isPresent(pages.front())};
}

} // namespace

std::size_t ResidentMemory::readSome(Address start, std::span<char> buffer) const {
    const auto [end, arePresent] = pagesFrom(process_.get(), start, buffer.size());
    return arePresent ? memory_.readWhilePresent(start, buffer.first(std::min<Bytes>(buffer.size(), end - start))) : 0;
}

Address ResidentMemory::endOfAbsence(Address absent) const {
    const auto [end, arePresent] = pagesFrom(process_.get(), absent, 16 * mebibyte);
    return arePresent ? alignUp(absent + 1, smallPage) : end;
}

} // namespace fragscope
