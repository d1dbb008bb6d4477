#pragma once

#include "engine/model/calls.h"

#include <atomic>

/// What the hook and the tracer share: a ring of words in memory, laid out alike at both widths.
namespace fragscope::hook {

using Word = std::uint64_t;

constexpr Word protocolVersion = 1;
constexpr std::size_t deepestStack = 32;
constexpr std::size_t mostFailuresCaptured = 20;
constexpr std::size_t longestPath = 2048;

/// Bits of Ring::options.
namespace option {
constexpr std::uint32_t mappings = 1;
constexpr std::uint32_t heap = 2;
constexpr std::uint32_t allStacks = 4;
constexpr std::uint32_t lowFrag = 8;
} // namespace option

/// The start of the shared memory. The words follow it. Positions count words from the start, and never wrap.
struct alignas(4096) Ring {
    Word version;
    /// A power of two.
    Word wordCount;
    /// How long the hook waits for a tracer that reads nothing.
    Word patienceMicroseconds;
    std::uint32_t options;
    /// 0 once it has let the program go.
    std::atomic<std::uint32_t> tracerPid;
    /// Where the hooks are, for a program that replaces itself with another.
    std::array<char, longestPath> folder;

    // The writers and the reader each have a cache line.
    alignas(64) std::atomic<Word> head;
    /// What lies before it has been dealt with, and may be overwritten.
    alignas(64) std::atomic<Word> tail;
    std::atomic<std::uint32_t> readerIsIdle;
    alignas(64) std::atomic<Word> lost;
    /// A record that starts before this and is not whole never will be: its thread is dead.
    std::atomic<Word> abandonedBefore;

    Word* words() { return reinterpret_cast<Word*>(this + 1); }
};

static_assert(sizeof(Ring) == 4096 && std::atomic<Word>::is_always_lock_free);

enum class RecordType : std::uint8_t {
    /// Fields. The flag says that the stack is inferred.
    Event,
    /// Fields, with a key for its call site in the place of the heap. The flag says that only addresses were asked for.
    Failure,
    /// The same, and the thread waits for a capture.
    CapturedFailure,
    /// Its hash, then the return addresses, innermost first.
    Stack,
    /// Start, end and load address, then the path. The flag marks the program itself.
    Module,
    /// Handle and HeapMode. The flag says that requests are rounded.
    Heap,
    /// The start and end of the ring in the target. It is the first record of each program.
    Attach,
    /// After these two, the thread waits for a capture.
    Start,
    Exit,
    /// An Obstacle, then the path of a program that is about to replace this one.
    Leave,
    /// That failed.
    Stay,
};

/// Trailing zeros are not sent, so what the heap's calls lack comes last.
struct Fields {
    Word address = 0;
    Word heap = 0;
    Word size = 0;
    /// The hash that a Stack record gave.
    Word stack = 0;
    Word thread = 0;
    /// Microseconds since 1970 began.
    Word time = 0;
    /// Of a failure: errno or the last error, and if it had to lie between `address` and here, that end.
    Word error = 0;
    Word windowEnd = 0;
};

using FieldWords = std::array<Word, sizeof(Fields) / sizeof(Word)>;

/// Why a program cannot be hooked.
enum class Obstacle : std::uint8_t { None, Static, Privileged, OtherLoader, NoHook };

/// The first word of a record, and the last to be written. It holds its own position, so that the reader knows a new
/// one from what an earlier lap left, and need not clear anything.
struct Heading {
    RecordType type = RecordType::Event;
    Action action = Action::Map;
    Call call = Call::Mmap;
    bool flag = false;

    static constexpr Word longestPayload = 1023;

    static constexpr Word tagOf(Word position) { return (position << 24) ^ 0xa5c39e71b4000000; }
    static constexpr bool isAt(Word word, Word position) { return (word ^ tagOf(position)) >> 24 == 0; }
    static constexpr std::size_t payloadSizeIn(Word word) { return static_cast<std::size_t>(word & longestPayload); }

    constexpr Word packed(Word position, std::size_t payloadSize) const {
        return tagOf(position) | indexOf(type) << 20 | indexOf(action) << 17 | (flag ? 1U << 16 : 0) |
               indexOf(call) << 10 | payloadSize;
    }
    static constexpr Heading unpacked(Word word) {
        return {static_cast<RecordType>(word >> 20 & 15), static_cast<Action>(word >> 17 & 7),
                static_cast<Call>(word >> 10 & 63), (word >> 16 & 1) != 0};
    }
};

} // namespace fragscope::hook
