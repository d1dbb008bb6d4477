// A 32-bit program that fills its address space and asks the C API about it. It saves a snapshot to the path given.

#include <fragscope/fragscope.h>

#include <cstdlib>
#include <iostream>
#include <string_view>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#endif

namespace {

constexpr std::size_t mebibyte = 1 << 20;

void* reserve(std::size_t size) {
#ifdef _WIN32
    return ::VirtualAlloc(nullptr, size, MEM_RESERVE, PAGE_NOACCESS);
#else
    void* const start = ::mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? nullptr : start;
#endif
}

void release(void* start, [[maybe_unused]] std::size_t size) {
#ifdef _WIN32
    ::VirtualFree(start, 0, MEM_RELEASE);
#else
    ::munmap(start, size);
#endif
}

bool fits(std::size_t size) {
    void* const start = reserve(size);
    if (start) {
        release(start, size);
    }
    return start != nullptr;
}

void fillDownTo(std::size_t smallest) {
    for (std::size_t size = 1024 * mebibyte; size >= smallest; size /= 2) {
        while (reserve(size)) {
        }
    }
}

void expect(bool holds, std::string_view what) {
    if (!holds) {
        std::cout << "Expected " << what << ". The last error is: " << fragscope_last_error() << '\n' << std::flush;
        std::_Exit(EXIT_FAILURE);
    }
}

} // namespace

int main(int argc, char** argv) {
    expect(argc == 2, "the path of a file to write");
    fragscope_snapshot* snapshot = nullptr;
    expect(fragscope_snapshot_take(1, &snapshot) == FRAGSCOPE_ERROR_ARGUMENT, "another process to be refused");

    constexpr std::size_t holeSize = 300 * mebibyte;
    void* const hole = reserve(holeSize);
    fillDownTo(32 * mebibyte);
    release(hole, holeSize);
    std::uint64_t largest = 0;
    expect(fragscope_snapshot_take(FRAGSCOPE_SELF, &snapshot) == FRAGSCOPE_OK, "a snapshot");
    expect(fragscope_snapshot_largest_usable(snapshot, &largest) == FRAGSCOPE_OK, "its largest block");
    // The library may take its own memory from the hole, and gives some of it back.
    expect(largest > holeSize - 8 * mebibyte && fits(static_cast<std::size_t>(largest)), "the largest block to fit");
    expect(!fits(static_cast<std::size_t>(largest) + 8 * mebibyte), "a larger one not to fit");
    expect(fragscope_snapshot_save(snapshot, argv[1]) == FRAGSCOPE_OK, "the snapshot to be saved");

    fillDownTo(mebibyte / 16);
    fragscope_status status = FRAGSCOPE_OK;
    for (int kept = 0; kept < 10'000 && status == FRAGSCOPE_OK; ++kept) {
        fragscope_snapshot* another = nullptr;
        status = fragscope_snapshot_take(FRAGSCOPE_SELF, &another);
    }
    expect(status == FRAGSCOPE_ERROR_OUT_OF_MEMORY, "a full address space to be reported");
    expect(fragscope_snapshot_free(&snapshot) == FRAGSCOPE_OK, "the first snapshot to be freed");
}
