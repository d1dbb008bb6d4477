#include "app/demo/system.h"

#include <windows.h>

#include <system_error>

namespace fragscope::demo {
namespace {

DWORD protectionFor(Access access) {
    if (access == Access::None) {
        return PAGE_NOACCESS;
    }
    return access == Access::Read ? PAGE_READONLY : PAGE_READWRITE;
}

void check(bool succeeded, const char* call) {
    if (!succeeded) {
        throw std::system_error(static_cast<int>(::GetLastError()), std::system_category(), call);
    }
}

void WINAPI neverRun(void* /*argument*/) {}

} // namespace

std::size_t pageSize() {
    SYSTEM_INFO system{};
    ::GetSystemInfo(&system);
    return system.dwPageSize;
}

Gap largestGap() {
    Gap largest;
    MEMORY_BASIC_INFORMATION block{};
    for (const char* next = nullptr; ::VirtualQuery(next, &block, sizeof(block)) != 0;
         next = static_cast<const char*>(block.BaseAddress) + block.RegionSize) {
        if (block.State == MEM_FREE && block.RegionSize > largest.size) {
            largest = {reinterpret_cast<std::uintptr_t>(block.BaseAddress), block.RegionSize};
        }
    }
    return largest;
}

Block tryAllocate(std::size_t size, Access access) {
    void* const start =
        ::VirtualAlloc(nullptr, size, MEM_RESERVE | (access == Access::None ? 0 : MEM_COMMIT), protectionFor(access));
    return start ? Block(static_cast<std::byte*>(start), size) : Block();
}

bool tryReservePageAt(std::uintptr_t address) {
    void* const wanted = reinterpret_cast<void*>(address); // NOLINT(performance-no-int-to-ptr): that is the request
    return ::VirtualAlloc(wanted, pageSize(), MEM_RESERVE, PAGE_NOACCESS) != nullptr;
}

bool tryLeakStack() {
    return ::CreateFiber(0, neverRun, nullptr) != nullptr;
}

void release(Block block) {
    check(::VirtualFree(block.data(), 0, MEM_RELEASE) != 0, "VirtualFree");
}

void protect(Block block, Access access) {
    check(::VirtualAlloc(block.data(), block.size(), MEM_COMMIT, protectionFor(access)) != nullptr, "VirtualAlloc");
}

const void* loadPlugin(Block /*reservation*/) {
    const void* const library = ::LoadLibraryA(FRAGSCOPE_DEMO_PLUGIN);
    check(library != nullptr, "LoadLibrary");
    return library;
}

} // namespace fragscope::demo
