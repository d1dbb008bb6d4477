// Holds RAM in the ways that mislead: lazily freed, shared since a fork, unmapped, or in page tables. Sizes are in MiB.
// "memory-shapes COMMAND..." first obeys each argument, and "exit" among them ends it there.

#include "tests/targets/protocol.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

namespace {

/// MADV_PAGEOUT, which older headers lack.
constexpr int pageOut = 21;
using namespace target;

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// The mapping that the last "map" or "touch" made.
std::uintptr_t current = 0;
std::vector<void*> blocks;
std::vector<int> descriptors;

struct Worker {
    int commands = 0;
    int answers = 0;
};
std::vector<Worker> workers;

Numbers obey(Words words);

std::uintptr_t map(std::size_t size) {
    // The guard pages keep the kernel from merging it with a neighbour.
    current =
        number(::mmap(nullptr, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) + page;
    ::mprotect(pointer(current), size, PROT_READ | PROT_WRITE);
    ::madvise(pointer(current), size, MADV_NOHUGEPAGE);
    return current;
}

void fill(int descriptor, std::size_t mebibytes) {
    static const std::vector<char> ones(64 * page, 1);
    for (std::size_t done = 0; done < mebibytes * mebibyte; done += ones.size()) {
        if (::write(descriptor, ones.data(), ones.size()) < 0) {
            std::abort();
        }
    }
    descriptors.push_back(descriptor);
}

std::uintptr_t readThrough(int descriptor, int flags) {
    const auto size = static_cast<std::size_t>(::lseek(descriptor, 0, SEEK_END));
    const std::uintptr_t start = number(::mmap(nullptr, size, PROT_READ, flags, descriptor, 0));
    for (std::size_t offset = 0; offset < size; offset += page) {
        static_cast<void>(*static_cast<volatile char*>(pointer(start + offset)));
    }
    return start;
}

void touchAndDrop(std::size_t size) {
    const std::uintptr_t start = map(size);
    for (std::size_t offset = 0; offset < size; offset += 2 * mebibyte) {
        touch(start + offset, 1);
        ::madvise(pointer(start + offset), page, MADV_DONTNEED);
    }
}

void allocate(std::size_t mebibytes, std::size_t keepEvery) {
    constexpr std::size_t blockSize = 2000;
    std::vector<void*> made(mebibytes * mebibyte / blockSize);
    for (void*& block : made) {
        block = std::memset(std::malloc(blockSize), 1, blockSize);
    }
    for (std::size_t i = 0; i < made.size(); ++i) {
        i % keepEvery == 0 ? blocks.push_back(made[i]) : std::free(made[i]);
    }
}

/// The kernel counts the last few pages only once their processor's batch is emptied, which a second call does.
void freeLazily(std::size_t size) {
    cpu_set_t here{};
    CPU_SET(::sched_getcpu(), &here);
    ::sched_setaffinity(0, sizeof(here), &here);
    ::madvise(pointer(current), size, MADV_FREE);
    ::madvise(pointer(current), size, MADV_FREE);
}

/// A worker obeys the commands that "worker" passes on, and exits with its parent.
std::uintptr_t startWorker() { // NOLINT(misc-no-recursion): in the child
    std::array<int, 2> commands{};
    std::array<int, 2> answers{};
    if (::pipe(commands.data()) != 0 || ::pipe(answers.data()) != 0) {
        std::abort();
    }
    const pid_t pid = ::fork();
    if (pid == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (std::array<char, 256> line{};
             ::write(answers[1], "k", 1) == 1 && ::read(commands[0], line.data(), line.size() - 1) > 0; line = {}) {
            obey(Words(line.data()));
        }
        std::_Exit(0);
    }
    ::close(answers[1]);
    workers.push_back({commands[1], answers[0]});
    char ready = 0;
    return ::read(answers[0], &ready, 1) == 1 ? pid : 0;
}

bool tell(const Worker& worker, const std::string& command) {
    char done = 0;
    return ::write(worker.commands, command.data(), command.size()) > 0 && ::read(worker.answers, &done, 1) == 1;
}

Numbers holdFiles(const std::string& command, Words& words) {
    if (command == "memfds") {
        for (std::uintptr_t left = words.number(); left > 0; --left) {
            fill(::memfd_create(("frame-" + std::to_string(left)).c_str(), 0), 1);
        }
    } else if (command == "write") {
        const std::string path = words.text();
        fill(::open(path.c_str(), O_RDWR | O_CREAT, 0600), words.number());
    } else if (command == "map-last") {
        return {readThrough(descriptors.back(), MAP_SHARED)};
    } else if (command == "close") {
        std::ranges::for_each(descriptors, ::close);
    } else {
        std::abort();
    }
    return {};
}

Numbers obey(Words words) { // NOLINT(misc-no-recursion): in a child
    const std::string command = words.text();
    if (command == "map") {
        return {map(words.number() * mebibyte)};
    }
    if (command == "touch") {
        const std::size_t size = words.number() * mebibyte;
        touch(map(size), size);
        return {current};
    }
    if (command == "fork") {
        return {startWorker()};
    }
    if (command == "worker") {
        const Worker& worker = workers.at(words.number());
        return {tell(worker, words.text()) ? 1U : 0U};
    }
    if (command == "write-to") {
        const std::uintptr_t start = current + words.number() * mebibyte;
        touch(start, words.number() * mebibyte);
    } else if (command == "lazy") {
        freeLazily(words.number() * mebibyte);
    } else if (command == "drop" || command == "page-out") {
        ::madvise(pointer(current), words.number() * mebibyte, command == "drop" ? MADV_DONTNEED : pageOut);
    } else if (command == "sparse") {
        touchAndDrop(words.number() * mebibyte);
    } else if (command == "unmap") {
        ::munmap(pointer(current), words.number() * mebibyte);
    } else if (command == "malloc") {
        const std::size_t size = words.number();
        allocate(size, words.number());
    } else if (command == "sleep") {
        std::this_thread::sleep_for(std::chrono::milliseconds(words.number()));
    } else if (command == "exit") {
        std::_Exit(0);
    } else {
        return holdFiles(command, words);
    }
    return {current};
}

} // namespace

int main(int count, char** arguments) {
    for (int i = 1; i < count; ++i) {
        obey(Words(arguments[i]));
    }
    serve(obey);
}
