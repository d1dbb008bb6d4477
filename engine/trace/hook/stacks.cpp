#include "engine/trace/hook/stacks.h"

#include "engine/base/compiler.h"
#include "engine/trace/hook/channel.h"

#include <algorithm>
#include <bit>

namespace fragscope::hook {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

/// Enough frames to get past operator new and distinguish its callers. On Windows the hook is below malloc too.
#ifdef _WIN32
constexpr std::size_t placeDepth = 6;
#else
constexpr std::size_t placeDepth = 3;
#endif
constexpr std::uint32_t firstCallsSampled = 2;
constexpr std::uint32_t samplingInterval = 64;

/// Threads may interleave their writes, so `check` is the key mixed with the stack, and a mixed pair matches no key.
struct Place {
    std::atomic<Word> check;
    std::atomic<Word> stack;
    std::atomic<std::uint32_t> calls;
};

constinit std::array<std::atomic<Word>, 1 << 16> sent{};
constinit std::array<Place, 1 << 14> places{};
/// The generation seeds every key, so changing it in effect empties both tables.
constinit std::atomic<std::uint32_t> generation = 1;

template <typename Table>
auto& slotOf(Table& table, Word key) {
    return table[static_cast<std::size_t>(key >> 32) % table.size()];
}

Word hashOf(Word seed, std::span<const Word> words) {
    constexpr Word goldenRatio = 0x9e3779b97f4a7c15;
    Word key = seed * goldenRatio;
    for (const Word word : words) {
        key = (std::rotl(key, 26) ^ word) * goldenRatio;
    }
    return key | 1;
}

} // namespace

Word keyOf(std::span<const Word> words) {
    return hashOf(generation.load(relaxed), words);
}

Word callSiteKey(Caller from) {
    // Enough frames to get past an unoptimised container.
    constexpr std::size_t depth = 12;
    std::array<Word, depth> frames;
    const auto taken = std::span(frames).first(unwind(from, frames));
    const auto isRepeat = [taken](const Word& frame) { return &*std::ranges::find(taken, frame) != &frame; };
    return hashOf(1, {taken.begin(), std::ranges::find_if(taken, isRepeat)});
}

// This acquire pairs with markSent()'s release, so that a record which relies on another comes after it in the ring.
bool wasSent(Word key) {
    return slotOf(sent, key).load(std::memory_order_acquire) == key;
}

void markSent(Word key) {
    slotOf(sent, key).store(key, std::memory_order_release);
}

void forgetWhatWasSent() {
    ++generation;
}

FRAGSCOPE_NEVER_INLINE Word sendStack(Caller from) {
    std::array<Word, 1 + deepestStack> record;
    const auto room = std::span(record).subspan(1);
    const auto frames = room.first(unwind(from, room));
    const Word hash = record[0] = keyOf(frames);
    if (!wasSent(hash)) {
        announceModulesOf(frames);
        if (!send({RecordType::Stack}, std::span(record).first(1 + frames.size()))) {
            return 0;
        }
        markSent(hash);
    }
    return hash;
}

SampledStack sampleStack(Caller from) {
    std::array<Word, 1 + placeDepth> innermost{reinterpret_cast<std::uintptr_t>(from.frame)};
    unwind(from, std::span(innermost).subspan(1));
    const Word key = keyOf(innermost);
    Place& place = slotOf(places, key);
    // This acquire pairs with the release below, for the same reason as in wasSent().
    const Word known = place.stack.load(std::memory_order_acquire);
    const std::uint32_t calls = (place.check.load(relaxed) ^ known) == key ? place.calls.load(relaxed) : 0;
    place.calls.store(calls + 1, relaxed);
    if (calls >= firstCallsSampled && calls % samplingInterval != 0) {
        return {known, true};
    }
    const Word stack = sendStack(from);
    place.stack.store(stack, std::memory_order_release);
    place.check.store(key ^ stack, relaxed);
    return {stack};
}

} // namespace fragscope::hook
