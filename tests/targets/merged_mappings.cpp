// Makes one region in three ways. From the top: 4 MiB from malloc, 48 MiB from mmap, and 16 MiB that no hook sees.

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace {

constexpr std::size_t mebibyte = 1 << 20;
constexpr int readWrite = PROT_READ | PROT_WRITE;
constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;

/// Each mapping goes right below the last. Otherwise the kernel may align large mappings and so leave gaps.
char* volatile lowest;

[[gnu::noinline]] void allocateSound() {
    auto* const block = static_cast<char*>(std::malloc(4 * mebibyte));
    lowest = block - reinterpret_cast<std::uintptr_t>(block) % static_cast<std::uintptr_t>(getpagesize());
}

[[gnu::noinline]] void mapLevel() {
    lowest = static_cast<char*>(mmap(lowest - 48 * mebibyte, 48 * mebibyte, readWrite, anonymous, -1, 0));
}

} // namespace

int main() {
    allocateSound();
    mapLevel();
    return syscall(SYS_mmap, lowest - 16 * mebibyte, 16 * mebibyte, readWrite, anonymous, -1, 0L) == -1 ? 1 : 0;
}
