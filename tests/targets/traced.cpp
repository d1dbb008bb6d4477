#include "tests/targets/traced.h"

#include "engine/base/compiler.h"

#include <array>
#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace scenario {
namespace {

struct Level {
    FRAGSCOPE_NEVER_INLINE static void load(int size) { say("member", std::malloc(size), size); }
};

FRAGSCOPE_ALWAYS_INLINE inline void inlinedHelper() {
    say("inlined", std::malloc(3003), 3003);
}

void names() {
    Level::load(3001);
    say("container", (new std::vector<char>(3002))->data(), 3002);
    inlinedHelper();
}

void sampled() {
    for (int i = 0; i < 1000; ++i) {
        say("small", std::malloc(777), 777);
    }
    for (int i = 0; i < 10; ++i) {
        say("large", std::malloc(70'000), 70'000);
    }
}

template <int site>
FRAGSCOPE_NEVER_INLINE void failOnce() {
    say("failed", std::malloc(tooMuch + site), tooMuch + site);
}

void failsOften() {
    // The count is volatile, or the loop would be unrolled into four call sites.
    const volatile int count = 4;
    for (int i = 0; i < count; ++i) {
        failOnce<0>();
    }
    failOnce<0>();
    []<int... sites>(std::integer_sequence<int, sites...>) {
        (failOnce<sites + 1>(), ...);
    }(std::make_integer_sequence<int, 24>());
}

/// Blocks pass from thread to thread, so that another thread reuses a freed address at once.
void swapBlocks(std::array<std::atomic<void*>, 8>& slots) {
    for (std::size_t i = 0; i < 20'000; ++i) {
        std::free(slots[i % slots.size()].exchange(std::realloc(std::malloc(555), 5555)));
    }
}

void threads() {
    std::array<std::atomic<void*>, 8> slots{};
    {
        std::array<std::jthread, 4> workers;
        for (std::jthread& worker : workers) {
            worker = std::jthread(swapBlocks, std::ref(slots));
        }
    }
    for (const std::atomic<void*>& slot : slots) {
        say("kept", slot.load(), 5555);
    }
}

void exceptions() {
    try {
        const std::vector<char> unwound(4004);
        throw std::runtime_error(std::string(100, 'x'));
    } catch (const std::runtime_error& error) {
        sayNumber("caught", std::string_view(error.what()).size());
    }
    try {
        say("never", ::operator new(tooMuch), 0);
    } catch (const std::bad_alloc&) {
        sayNumber("refused", 1);
    }
}

void crash() {
    say("last", std::malloc(300'000), 300'000);
    std::fflush(stdout);
    FRAGSCOPE_CRASH();
}

/// Each line of its input sets off more events than the ring holds.
void waits() {
    say("first", std::malloc(300'000), 300'000);
    for (int round = 0; std::printf("round 0 %d 0\n", round) > 0 && std::fflush(stdout) == 0 && std::getchar() == '\n';
         ++round) {
        for (int i = 0; i < 200'000; ++i) {
            std::free(std::malloc(40));
        }
    }
    std::exit(7);
}

} // namespace
} // namespace scenario

int main(int argc, char** argv) {
    using namespace scenario;
    Scenarios all = systemScenarios();
    all.insert({{"names", names},
                {"sampled", sampled},
                {"fails-often", failsOften},
                {"threads", threads},
                {"exceptions", exceptions},
                {"crash", crash},
                {"waits", waits}});
    const auto chosen = all.find(argc > 1 ? argv[1] : "");
    if (chosen == all.end()) {
        return 2;
    }
    scenarioArguments = argv + 2;
    chosen->second();
}
