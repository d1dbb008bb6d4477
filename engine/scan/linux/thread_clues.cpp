#include "engine/scan/linux/thread_clues.h"

#include "engine/base/text.h"
#include "engine/base/units.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace fragscope {
namespace {

// The C library registers each thread's list of robust mutexes, whose head is in the thread's control block. Unlike a
// stack pointer, the head is available for a running thread, and to anyone who may read maps.
Address robustListHead(std::uint32_t threadId) {
    std::uintptr_t head = 0;
    std::size_t length = 0;
    return ::syscall(SYS_get_robust_list, threadId, &head, &length) == 0 ? head : 0;
}

// A 32-bit thread's list is given only through the 32-bit system call, whose results must lie below 4 GiB.
Address robustListHead32([[maybe_unused]] std::uint32_t threadId) {
    Address head = 0;
#ifdef __x86_64__
    // A seccomp filter may kill a process that makes a system call of another architecture.
    if (::prctl(PR_GET_SECCOMP) != 0) {
        return 0;
    }
    using Results = std::array<std::uint32_t, 2>;
    void* const page =
        ::mmap(nullptr, sizeof(Results), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
    if (page == MAP_FAILED) {
        return 0;
    }
    Results& results = *static_cast<Results*>(page);
    int numberThenStatus = 312; // get_robust_list on i386
    asm volatile("int $0x80"
                 : "+a"(numberThenStatus)
                 : "b"(threadId), "c"(&results.front()), "d"(&results.back())
                 : "memory", "r8", "r9", "r10", "r11");
    head = numberThenStatus == 0 ? results.front() : 0;
    ::munmap(page, sizeof(Results));
#endif
    return head;
}

// The syscall file ends with the stack pointer and the program counter, or just says "running".
std::optional<Address> blockedStackPointer(const ProcDir& task, std::uint32_t threadId) {
    const std::string text = task.read(fmt::format("task/{}/syscall", threadId)).value_or("");
    const auto words = splitWords(text);
    return words.size() >= 3 ? parseAddress(words[words.size() - 2]) : std::nullopt;
}

} // namespace

std::vector<ThreadClue> readThreadClues(const ProcDir& task, const Process& process, bool mayTrace) {
    std::vector<ThreadClue> clues;
    for (const std::uint32_t threadId : task.numberedEntries("task")) {
        if (threadId == process.pid) {
            continue;
        }
        const bool native = process.bits == 8 * sizeof(void*);
        if (const Address head = native ? robustListHead(threadId) : robustListHead32(threadId); head != 0) {
            clues.push_back({.threadId = threadId, .controlBlock = head});
        } else if (mayTrace) {
            clues.push_back({.threadId = threadId, .stackPointer = blockedStackPointer(task, threadId)});
        }
    }
    return clues;
}

std::string nameOfThread(const ProcDir& task, std::uint32_t threadId, std::string_view program) {
    constexpr std::size_t longestName = 15;
    std::string name = task.read(fmt::format("task/{}/comm", threadId)).value_or("");
    if (name.ends_with('\n')) {
        name.pop_back();
    }
    return name == program.substr(0, longestName) ? "" : name;
}

RangeSet unguardedStacks(const ProcMaps& maps, std::span<const ThreadClue> clues) {
    std::vector<Range> ranges;
    const auto add = [&](const Mapping* mapping) {
        const Mapping* const below = mapping ? maps.mappingAt(mapping->range.start - 1) : nullptr;
        const bool isGuarded =
            below != nullptr && !below->protection.accessible() && below->range.size() <= 64 * kibibyte;
        if (mapping && mapping->isNameless() && mapping->protection.write && !isGuarded) {
            ranges.push_back(mapping->range);
        }
    };
    for (const ThreadClue& clue : clues) {
        add(maps.mappingAt(clue.controlBlock.value_or(clue.stackPointer.value_or(0))));
    }
    for (const Mapping& mapping : maps.mappings) {
        if (mapping.mayHaveGuardMarkers) {
            add(&mapping);
        }
    }
    return RangeSet(std::move(ranges));
}

} // namespace fragscope
