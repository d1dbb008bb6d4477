#pragma once

#include "engine/model/calls.h"

#include <algorithm>
#include <atomic>
#include <bit>

/// What the hook and the tracer share: a ring buffer of words, with the same layout in 32-bit and 64-bit processes.
namespace fragscope::hook {

using Word = std::uint64_t;

constexpr Word protocolVersion = 3;
constexpr std::size_t deepestStack = 32;
constexpr std::size_t mostFailuresCaptured = 20;
constexpr std::size_t longestPath = 2048;
/// A heap must grow by at least this much for a new peak to be captured.
constexpr Word leastPeakStep = 1 << 20;

/// Bits of Ring::options.
namespace option {
constexpr std::uint32_t mappings = 1;
constexpr std::uint32_t heap = 2;
constexpr std::uint32_t allStacks = 4;
constexpr std::uint32_t lowFrag = 8;
constexpr std::uint32_t children = 16;
/// The process was running before it was traced: it was joined, or forked.
constexpr std::uint32_t late = 32;
} // namespace option

/// A bit for each word of a ring, set where writers must skip the word. A thread may stall in the middle of a record,
/// and nobody can tell whether it will resume. So the reader moves past the record, and blocks its words from reuse.
class BlockedWords {
public:
    BlockedWords(Word* words, Word wordCount)
        : bits_(reinterpret_cast<std::uint32_t*>(words + wordCount)), mask_(static_cast<std::size_t>(wordCount - 1)) {}

    /// How many consecutive words from `position` are not blocked, up to `most`.
    std::size_t roomAt(Word position, std::size_t most) const {
        for (std::size_t room = 0; room < most; room += groupSize - bitOf(position + room)) {
            if (const std::uint32_t rest = groupOf(position + room).load() >> bitOf(position + room); rest != 0) {
                return std::min(most, room + static_cast<std::size_t>(std::countr_zero(rest)));
            }
        }
        return most;
    }
    bool has(Word position) const { return roomAt(position, 1) == 0; }
    void flip(Word position) const { groupOf(position) ^= 1U << bitOf(position); }

private:
    static constexpr std::size_t groupSize = 32;

    static std::size_t bitOf(Word position) { return static_cast<std::size_t>(position % groupSize); }
    std::atomic_ref<std::uint32_t> groupOf(Word position) const {
        return std::atomic_ref(bits_[(static_cast<std::size_t>(position) & mask_) / groupSize]);
    }

    std::uint32_t* bits_;
    std::size_t mask_;
};

/// A hook refuses a ring if another tracer has the process, or the ring is of another version.
enum class Answer : std::uint8_t { None, Accepted, Refused };

/// The start of the shared memory. The words follow it, and then their BlockedWords. Positions count words from the
/// start, and never wrap.
struct alignas(4096) Ring {
    Word version;
    /// A power of two.
    Word wordCount;
    /// How long the hook waits for a tracer that reads nothing.
    Word patienceMicroseconds;
    std::uint32_t options;
    /// 0 once the tracer has let the program go on untraced.
    std::atomic<std::uint32_t> tracerPid;
    /// On Linux, a robust futex that a thread of the tracer holds, so that the kernel clears it however the tracer
    /// ends. On Windows, where a process keeps one ring, it counts the traces that have used the ring.
    std::atomic<std::uint32_t> pulse;
    /// The process that the ring is for. A launched program fills it in.
    std::atomic<std::uint32_t> targetPid;
    std::atomic<Answer> answer;
    /// On Linux, with option::children: the id of the lobby. That is a ring with no words, where children ask for
    /// theirs.
    std::int32_t lobbyId;
    /// The folder of the hook libraries, which the hook needs when its program calls exec.
    std::array<char, longestPath> folder;
    /// In the lobby, each slot is 0 or an Arrival.
    alignas(64) std::array<std::atomic<Word>, 64> arrivals;

    // The writers and the reader each have a cache line.
    alignas(64) std::atomic<Word> head;
    /// Roughly the bytes by which the heap has grown, and the figure from which a free lets the tracer catch up.
    std::atomic<std::int64_t> growth;
    std::atomic<std::int64_t> nextCatchUp;
    /// The reader has processed the words before this position. They may be overwritten unless they are blocked.
    alignas(64) std::atomic<Word> tail;
    std::atomic<std::uint32_t> readerIsIdle;
    /// Whether any word is blocked. Like the bits, it is set before the tail passes that word.
    std::atomic<std::uint32_t> hasBlockedWords;
    /// Events for which there was no room.
    alignas(64) std::atomic<Word> lost;
    /// Hooked calls that the program has abandoned. The count falls again if a call was only interrupted, and resumes.
    std::atomic<std::int64_t> callsLeft;
    /// The children that the process has started, whether they are traced or not.
    std::atomic<std::uint32_t> childCount;

    Word* words() { return reinterpret_cast<Word*>(this + 1); }
    /// The size in bytes of all the shared memory.
    static constexpr std::size_t sizeFor(Word wordCount) {
        return sizeof(Ring) + static_cast<std::size_t>(wordCount * sizeof(Word) + wordCount / 8);
    }
};

static_assert(sizeof(Ring) == 4096 && std::atomic<Word>::is_always_lock_free);

/// A child's request to be traced.
struct Arrival {
    /// The shared memory that it has made for its ring.
    std::int32_t ringId = 0;
    std::uint16_t isFork = 0;
    std::uint16_t isPresent = 1;
};

enum class RecordType : std::uint8_t {
    /// The payload is Fields. For a heap block, the flag says that the stack is inferred. For a mapping, it says that
    /// the hook has only just noticed it, so it may be older than the trace.
    Event,
    /// The payload is Fields, with a key for the call site in `heap`. The flag says that the request only reserved.
    Failure,
    /// Like Failure, but the thread waits for a capture.
    CapturedFailure,
    /// The stack's hash, then the return addresses, innermost first.
    Stack,
    /// Start, end and load address, then the path. The flag marks the program itself.
    Module,
    /// Handle and HeapMode. The flag says that requests are rounded.
    Heap,
    /// The start and end of the ring in the target. It is the first record of each program.
    Attach,
    /// After Start and after Exit, the thread waits for a capture.
    Start,
    Exit,
    /// An Obstacle, then the path of a program that is about to replace this one.
    Leave,
    /// The exec that Leave announced has failed.
    Stay,
    /// On Windows, the pid and first thread of a new child. That thread stays suspended until the record is processed.
    Child,
    /// Fills space, and carries no data.
    Padding,
};

/// Trailing zeros are not sent, so the fields that heap calls do not use come last.
struct Fields {
    Word address = 0;
    Word heap = 0;
    Word size = 0;
    /// The hash that a Stack record gave.
    Word stack = 0;
    Word thread = 0;
    /// Microseconds since 1970 began.
    Word time = 0;
    /// For a failure: errno or Windows's last error. If the memory had to lie in a range, that range is from `address`
    /// to `windowEnd`.
    Word error = 0;
    Word windowEnd = 0;
};

using FieldWords = std::array<Word, sizeof(Fields) / sizeof(Word)>;

/// Why a program cannot be hooked.
enum class Obstacle : std::uint8_t { None, Static, Privileged, OtherLoader, NoHook };

/// The first word of a record, and the last to be written. It encodes its own position, so the reader can tell a new
/// heading from one that an earlier lap of the ring left, and need not clear anything.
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
