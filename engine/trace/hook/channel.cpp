#include "engine/trace/hook/channel.h"

#include "engine/trace/hook/system.h"

#include <algorithm>
#include <bit>
#include <cstring>

#ifdef __GLIBC__
#include <sys/single_threaded.h>
#endif

namespace fragscope::hook {
namespace {

constexpr Word prefetchDistance = 64;

/// The tail at which patience last ran out. Nobody waits again until it has moved.
constinit std::atomic<Word> stalledAt = ~Word{0};

Ring* currentRing() {
    return connection.ring.load(std::memory_order_acquire);
}

[[gnu::noinline]] bool awaitTail(Ring& ring, Word wanted) {
    Word seen = ~Word{0};
    Word seenSince = 0;
    for (;; nap()) {
        const Word tail = ring.tail.load(std::memory_order_acquire);
        if (tail >= wanted) {
            return true;
        }
        if (tail == stalledAt) {
            return false;
        }
        if (!tracerIsAlive(ring)) {
            connection.options = 0;
            connection.ring = nullptr;
            return false;
        }
        if (tail != seen) {
            seen = tail;
            seenSince = steadyMicroseconds();
        } else if (steadyMicroseconds() - seenSince > ring.patienceMicroseconds) {
            stalledAt = tail;
        }
        wakeTracer(ring);
    }
}

/// A compare and exchange. While there is one thread it need only be safe from signals, which is far cheaper.
bool advance(std::atomic<Word>& head, Word& expected, Word wanted) {
#if defined(__x86_64__) && defined(__GLIBC__)
    if (__libc_single_threaded != 0) {
        bool isDone = false; // NOLINT(misc-const-correctness): the instruction sets it
        asm volatile("cmpxchg %3, %1" : "=@ccz"(isDone), "+m"(head), "+a"(expected) : "r"(wanted));
        return isDone;
    }
#endif
    return head.compare_exchange_weak(expected, wanted, std::memory_order_relaxed);
}

/// `wordAt(i)` gives the payload.
template <typename Source>
[[gnu::always_inline]] inline bool write(Heading heading, std::size_t payloadSize, const Source& wordAt) {
    Ring* const ring = currentRing();
    if (!ring) {
        return false;
    }
    const Word wordCount = ring->wordCount;
    Word position = ring->head.load(std::memory_order_relaxed);
    Word end = 0;
    Word tail = 0;
    do {
        end = position + 1 + payloadSize;
        // Acquires the reader's release of the tail, so that it has read what is overwritten here.
        tail = ring->tail.load(std::memory_order_acquire);
        if (end > tail + wordCount && !awaitTail(*ring, end - wordCount)) {
            ++ring->lost;
            return false;
        }
    } while (!advance(ring->head, position, end));

    Word* const words = ring->words();
    // The reader had these lines last. The hint of no reuse keeps them from pushing the program's own out of the cache.
    __builtin_prefetch(&words[(end + prefetchDistance) & (wordCount - 1)], 0, 0);
    for (std::size_t i = 0; i < payloadSize; ++i) {
        words[(position + 1 + i) & (wordCount - 1)] = wordAt(i);
    }
    // Released to the reader's acquire of the heading, so that it sees the payload.
    std::atomic_ref(words[position & (wordCount - 1)])
        .store(heading.packed(position, payloadSize), std::memory_order_release);
    if (end - tail > wordCount / 4 && ring->readerIsIdle.load(std::memory_order_relaxed) != 0) {
        wakeTracer(*ring);
    }
    return true;
}

} // namespace

bool connect(Ring& ring) {
    if (ring.version != protocolVersion) {
        return false;
    }
    connection.ring = &ring;
    connection.options = ring.options;
    // The program that this one replaced may have had threads.
    abandonUnfinishedRecords();
    const Word start = reinterpret_cast<std::uintptr_t>(&ring);
    return send({RecordType::Attach}, std::array{start, start + sizeof(Ring) + ring.wordCount * sizeof(Word)});
}

void sendStart() {
    if (send({RecordType::Start}, std::span<const Word>())) {
        awaitTracer();
    }
}

void sendExit() {
    static constinit std::atomic<bool> sent = false;
    if (!sent.exchange(true) && send({RecordType::Exit}, std::span<const Word>())) {
        awaitTracer();
    }
}

void abandonUnfinishedRecords() {
    if (Ring* const ring = currentRing()) {
        ring->abandonedBefore = ring->head.load();
    }
}

bool send(Heading heading, std::span<const Word> payload) {
    return write(heading, payload.size(), [payload](std::size_t i) { return payload[i]; });
}

void send(Heading heading, const Fields& fields) {
    const auto words = std::bit_cast<FieldWords>(fields);
    std::size_t size = words.size();
    while (size > 0 && words[size - 1] == 0) {
        --size;
    }
    send(heading, std::span(words).first(size));
}

bool send(Heading heading, std::span<const Word> numbers, std::string_view text) {
    const std::size_t length = std::min(text.size(), longestPath);
    return write(heading, numbers.size() + length / sizeof(Word) + 1, [&](std::size_t i) {
        if (i < numbers.size()) {
            return numbers[i];
        }
        const std::size_t offset = (i - numbers.size()) * sizeof(Word);
        Word letters = 0;
        std::memcpy(&letters, std::to_address(text.begin()) + offset, std::min(sizeof(Word), length - offset));
        return letters;
    });
}

void awaitTracer() {
    if (Ring* const ring = currentRing()) {
        awaitTail(*ring, ring->head);
    }
}

} // namespace fragscope::hook
