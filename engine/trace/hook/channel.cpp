#include "engine/trace/hook/channel.h"

#include "engine/base/compiler.h"
#include "engine/trace/hook/events.h"
#include "engine/trace/hook/stacks.h"

#include <algorithm>
#include <bit>
#include <cstring>

#ifdef __GLIBC__
extern "C" [[gnu::weak]] char __libc_single_threaded; // NOLINT(readability-identifier-naming): from glibc 2.32 on
#endif

namespace fragscope::hook {
namespace {

constexpr Word prefetchDistance = 64;

constexpr Word nowhere = ~Word{0};

// The tail position at which a writer last waited, and since when. A program may abandon a wait and start another any
// number of times, so the timeout must span waits.
constinit std::atomic<Word> awaitedAt = nowhere;
constinit std::atomic<Word> awaitedSince = 0;

Ring* currentRing() {
    return connection.ring.load(std::memory_order_acquire);
}

FRAGSCOPE_NEVER_INLINE bool awaitTail(Ring& ring, Word wanted) {
    for (;; nap()) {
        const Word tail = ring.tail.load(std::memory_order_acquire);
        if (tail >= wanted) {
            return true;
        }
        if (tail != awaitedAt) {
            awaitedSince = steadyMicroseconds();
            awaitedAt = tail;
        } else if (const Word since = awaitedSince; steadyMicroseconds() > since + ring.patienceMicroseconds) {
            return false;
        }
        // A position beyond the head is from an earlier trace, whose ring was at this address.
        if (!stillHasTracer() || wanted > ring.head) {
            return false;
        }
        wakeTracer(ring);
    }
}

/// A compare-and-exchange. With only one thread it need only be safe from signals, so it omits the costly lock prefix.
bool advance(std::atomic<Word>& head, Word& expected, Word wanted) {
#if defined(__x86_64__) && defined(__GLIBC__)
    if (&__libc_single_threaded != nullptr && __libc_single_threaded != 0) {
        bool isDone = false; // NOLINT(misc-const-correctness): the instruction sets it
        asm volatile("cmpxchg %3, %1" : "=@ccz"(isDone), "+m"(head), "+a"(expected) : "r"(wanted));
        return isDone;
    }
#endif
    return head.compare_exchange_weak(expected, wanted, std::memory_order_relaxed);
}

// This release pairs with the reader's acquire of the heading, so that the reader sees the payload.
void finishRecord(Word& first, Word heading) {
    std::atomic_ref(first).store(heading, std::memory_order_release);
}

/// Moves the head to where `size` words fit, and returns that position. They may not fit if the head moves again.
FRAGSCOPE_NEVER_INLINE Word findRoom(Ring& ring, std::size_t size) {
    const Word wordCount = ring.wordCount;
    const BlockedWords blocked(ring.words(), wordCount);
    for (Word passed = 0; passed < 2 * wordCount;) {
        Word position = ring.head.load(std::memory_order_relaxed);
        if (const Word end = position + size;
            end > ring.tail.load(std::memory_order_acquire) + wordCount && !awaitTail(ring, end - wordCount)) {
            break;
        }
        const std::size_t room = blocked.roomAt(position, size);
        if (room == size) {
            return position;
        }
        if (const std::size_t step = std::max<std::size_t>(room, 1); advance(ring.head, position, position + step)) {
            passed += step;
            if (room > 0) {
                finishRecord(ring.words()[position & (wordCount - 1)],
                             Heading{RecordType::Padding}.packed(position, room - 1));
            }
        }
    }
    return nowhere;
}

/// `wordAt(i)` gives the payload.
template <typename Source>
FRAGSCOPE_ALWAYS_INLINE inline bool write(Heading heading, std::size_t payloadSize, const Source& wordAt) {
    Ring* const ring = currentRing();
    if (!ring) {
        return false;
    }
    const Word wordCount = ring->wordCount;
    Word position = ring->head.load(std::memory_order_relaxed);
    Word end = 0;
    Word tail = 0;
    do {
        // This acquire pairs with the reader's release of the tail, so the reader is done with what is overwritten.
        tail = ring->tail.load(std::memory_order_acquire);
        end = position + 1 + payloadSize;
        if (end > tail + wordCount || ring->hasBlockedWords.load(std::memory_order_relaxed) != 0) [[unlikely]] {
            position = findRoom(*ring, 1 + payloadSize);
            if (position == nowhere) {
                // Only events and failures count as lost. A stack or a module is sent again when it is next needed.
                ring->lost += heading.type <= RecordType::CapturedFailure ? 1 : 0;
                return false;
            }
            end = position + 1 + payloadSize;
        }
    } while (!advance(ring->head, position, end));

    Word* const words = ring->words();
    // The reader used these cache lines last.
    prefetchBriefly(&words[(end + prefetchDistance) & (wordCount - 1)]);
    for (std::size_t i = 0; i < payloadSize; ++i) {
        words[(position + 1 + i) & (wordCount - 1)] = wordAt(i);
    }
    finishRecord(words[position & (wordCount - 1)], heading.packed(position, payloadSize));
    if (end - tail > wordCount / 4 && ring->readerIsIdle.load(std::memory_order_relaxed) != 0) {
        wakeTracer(*ring);
    }
    return true;
}

} // namespace

bool connect(Ring& ring, void (*sendFirst)()) {
    if (ring.version != protocolVersion) {
        return false;
    }
    constexpr std::uint32_t firstCountBit = 1U << 16;
    static constinit std::uint32_t count = 0;
    awaitedAt = nowhere;
    forgetWhatWasSent();
    forgetFailures();
    connection.ring = &ring;
    const Word start = reinterpret_cast<std::uintptr_t>(&ring);
    send({RecordType::Attach}, std::array{start, start + Ring::sizeFor(ring.wordCount)});
    if (sendFirst) {
        sendFirst();
    }
    connection.options = ring.options % firstCountBit + ++count * firstCountBit;
    ring.answer = Answer::Accepted;
    return true;
}

bool stillHasTracer() {
    std::uint32_t options = connection.options;
    const Ring* const ring = currentRing();
    if (ring && tracerIsAlive(*ring)) {
        return true;
    }
    // This fails if another tracer has connected meanwhile.
    connection.options.compare_exchange_strong(options, 0);
    return false;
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

bool send(Heading heading, std::span<const Word> payload) {
    return write(heading, payload.size(), [payload](std::size_t i) { return payload[i]; });
}

bool send(Heading heading, const Fields& fields) {
    const auto words = std::bit_cast<FieldWords>(fields);
    std::size_t size = words.size();
    while (size > 0 && words[size - 1] == 0) {
        --size;
    }
    return send(heading, std::span(words).first(size));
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
    // The tail may have skipped a slow record, but the reader takes that before a newer one such as this padding.
    if (Ring* const ring = currentRing(); ring && send({RecordType::Padding}, std::span<const Word>())) {
        awaitTail(*ring, ring->head);
    }
}

} // namespace fragscope::hook
