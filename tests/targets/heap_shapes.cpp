// Shapes its malloc heap as each line of input says, and answers with a line. It uses nothing but the C library, so it
// can be linked with any glibc, and it calls malloc only for the shapes.

#include <malloc.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

// NOLINTBEGIN(modernize-deprecated-headers, modernize-avoid-c-arrays): the C++ headers need a recent glibc
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace {

constexpr size_t page = 4096;

struct Command {
    char name[32];
    size_t numbers[5];
};

struct Random {
    uint32_t state = 1;

    size_t between(size_t least, size_t most) {
        state = state * 1664525 + 1013904223;
        return least + (state >> 7) % (most - least + 1);
    }
};

/// A list of pointers that is not on the heap.
void** pointers(size_t count) {
    return static_cast<void**>(
        mmap(nullptr, count * sizeof(void*) + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

void* filled(size_t size) {
    return memset(malloc(size), 0x81, size);
}

/// COUNT LEAST MOST KEEP SHUFFLE: frees all but one in KEEP of the blocks, by chance, or all of them if KEEP is 0.
void scatter(const size_t* numbers) {
    const size_t count = numbers[0];
    void** const blocks = pointers(count);
    Random random;
    for (size_t i = 0; i < count; ++i) {
        blocks[i] = filled(random.between(numbers[1], numbers[2]));
    }
    for (size_t i = 0; i < count; ++i) {
        const size_t other = numbers[4] != 0 ? random.between(i, count - 1) : i;
        void* const block = blocks[other];
        blocks[other] = blocks[i];
        const bool keeps = numbers[3] != 0 && random.between(1, numbers[3]) == 1;
        blocks[i] = keeps ? block : nullptr;
        free(keeps ? nullptr : block);
    }
}

/// SIZE: a block with a guard page inside it, as a coroutine's stack has.
void guarded(size_t size) {
    char* const block = static_cast<char*>(*pointers(1) = memset(memalign(page, size), 1, size));
    mprotect(block + page, page, PROT_NONE);
}

pthread_barrier_t started;
bool threadsHaveGuards = false;

[[noreturn]] void* scatterAndRest(void* numbers) {
    if (threadsHaveGuards) {
        guarded(3 * page);
    }
    scatter(static_cast<const size_t*>(numbers));
    pthread_barrier_wait(&started);
    for (;;) {
        pause();
    }
}

/// COUNT LEAST MOST: keeps that many blocks, and replaces one after another for ever.
[[noreturn]] void* churn(void* given) {
    const auto* const numbers = static_cast<const size_t*>(given);
    const size_t count = numbers[0];
    const size_t least = numbers[1];
    const size_t most = numbers[2];
    void** const blocks = pointers(count);
    Random random;
    for (size_t round = 0;; ++round) {
        const size_t i = round < count ? round : random.between(0, count - 1);
        free(blocks[i]);
        blocks[i] = filled(random.between(least, most));
        if (round == 4 * count) {
            pthread_barrier_wait(&started);
        }
    }
}

/// The threads start one after another, so that the result does not depend on their timing.
void startThreads(size_t count, void* (*work)(void*), size_t* numbers) {
    pthread_barrier_init(&started, nullptr, 2);
    for (size_t i = 0; i < count; ++i) {
        pthread_t thread{};
        pthread_create(&thread, nullptr, work, numbers);
        pthread_barrier_wait(&started);
    }
}

/// Maps a page just above the break, so that malloc must go on elsewhere.
void blockTheBreak() {
    char* const end = static_cast<char*>(sbrk(0));
    *pointers(1) = mmap(end + (page - reinterpret_cast<uintptr_t>(end) % page) % page + 16 * page, page, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

/// Writes past the end of a block, over the header of the next. Returns the address of that header.
size_t overflow(size_t value) {
    void** const blocks = pointers(2000);
    for (size_t i = 0; i < 2000; ++i) {
        blocks[i] = filled(3000);
    }
    size_t* const header = static_cast<size_t*>(blocks[1000]) - 2;
    header[1] = value;
    return reinterpret_cast<uintptr_t>(header);
}

/// Loses every pointer to the blocks but the last.
void leak(size_t count, size_t size) {
    static void* volatile last = nullptr;
    for (size_t i = 0; i < count; ++i) {
        last = filled(size);
    }
    static_cast<void>(last);
}

/// Blocks whose only pointers the kernel holds.
void handToEpoll(size_t count) {
    const int poller = epoll_create1(0);
    for (size_t i = 0; i < count; ++i) {
        epoll_event event{EPOLLIN, {filled(5000)}};
        epoll_ctl(poller, EPOLL_CTL_ADD, eventfd(0, 0), &event);
    }
}

/// Writes over the link of a freed block, which is in the thread's cache for small counts and else in a fast bin.
size_t writeAfterFree(size_t count) {
    void** const blocks = pointers(count);
    for (size_t i = 0; i < 2 * count; ++i) {
        i < count ? static_cast<void>(blocks[i] = filled(40)) : free(blocks[i - count]);
    }
    return reinterpret_cast<uintptr_t>(memset(blocks[count / 2], 0x41, sizeof(void*)));
}

void dumpCore() {
    const rlimit anySize{RLIM_INFINITY, RLIM_INFINITY};
    setrlimit(RLIMIT_CORE, &anySize);
    abort();
}

size_t perform(Command& command) {
    size_t* const numbers = command.numbers;
    const auto is = [&](const char* name) { return strcmp(command.name, name) == 0; };
    if (is("scatter")) {
        scatter(numbers);
    } else if (is("threads") || is("churn")) {
        startThreads(numbers[0], is("churn") ? churn : scatterAndRest, numbers + 1);
    } else if (is("aligned")) {
        return reinterpret_cast<uintptr_t>(*pointers(1) = memset(memalign(numbers[0], numbers[1]), 1, numbers[1]));
    } else if (is("realigned")) {
        *pointers(1) = realloc(memalign(numbers[0], numbers[1]), numbers[2]);
    } else if (is("guarded")) {
        guarded(numbers[0]);
    } else if (is("guard-threads")) {
        threadsHaveGuards = true;
    } else if (is("epoll")) {
        handToEpoll(numbers[0]);
    } else if (is("write-after-free")) {
        return writeAfterFree(numbers[0]);
    } else if (is("untouched")) {
        return reinterpret_cast<uintptr_t>(*pointers(1) = malloc(numbers[0]));
    } else if (is("map")) {
        memset(static_cast<void*>(pointers(numbers[0] / sizeof(void*))), 1, numbers[0]);
    } else if (is("sbrk")) {
        memset(sbrk(static_cast<intptr_t>(numbers[0])), 1, numbers[0]);
    } else if (is("block-break")) {
        blockTheBreak();
    } else if (is("overflow")) {
        return overflow(numbers[0]);
    } else if (is("leak")) {
        leak(numbers[0], numbers[1]);
    } else if (is("trim")) {
        malloc_trim(0);
    } else if (is("fork") && fork() == 0) {
        prctl(PR_SET_PDEATHSIG, 9);
        pause();
    } else if (is("abort")) {
        dumpCore();
    }
    return 0;
}

bool readCommand(Command& command) {
    char line[200] = {};
    for (size_t i = 0; i + 1 < sizeof(line) && (i == 0 || line[i - 1] != '\n'); ++i) {
        if (read(STDIN_FILENO, &line[i], 1) != 1) {
            return false;
        }
    }
    command = {};
    char* rest = line + strcspn(line, " \n");
    memcpy(command.name, line, static_cast<size_t>(rest - line) % sizeof(command.name));
    for (size_t& number : command.numbers) {
        number = strtoul(rest, &rest, 0);
    }
    return true;
}

} // namespace

// Each answer is the command's own result, then glibc's figures: in use, free, and mapped directly.
int main() {
    for (Command command{}; readCommand(command);) {
        const size_t result = perform(command);
        // Old versions have no mallinfo2. glibc would abort on a corrupt heap.
        const struct mallinfo figures =
            strstr("overflow write-after-free", command.name) != nullptr ? decltype(mallinfo())() : mallinfo();
        char answer[100] = {};
        const int size = snprintf(answer, sizeof(answer), "%zu %u %u %u\n", result, figures.uordblks, figures.fordblks,
                                  figures.hblkhd);
        if (write(STDOUT_FILENO, answer, static_cast<size_t>(size)) != size) {
            return 1;
        }
    }
    return 0;
}
// NOLINTEND(modernize-deprecated-headers, modernize-avoid-c-arrays)
