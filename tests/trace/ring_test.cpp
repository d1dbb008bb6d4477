#include "engine/trace/trace_builder.h"
#include "tests/support/property.h"

namespace fragscope::test {
namespace {

using hook::Heading;
using hook::RecordType;
using hook::Word;

/// A ring that a test writes to, either as a hook would or in ways that no hook should.
struct TestRing {
    static constexpr Word wordCount = 2048;

    hook::Ring ring{.wordCount = wordCount};
    std::array<Word, wordCount> words{};
    std::array<std::uint32_t, wordCount / 32> blockedBits{};
    RingReader reader{ring, wordCount};

    /// Returns where it starts.
    Word reserve(std::size_t payloadSize) {
        const hook::BlockedWords blocked(words.data(), wordCount);
        for (std::size_t room = 0; (room = blocked.roomAt(ring.head, 1 + payloadSize)) <= payloadSize;) {
            const Word position = ring.head.fetch_add(std::max<std::size_t>(room, 1));
            if (room > 0) {
                fill(position, {RecordType::Padding}, std::vector<Word>(room - 1));
            }
            firstWords();
        }
        return ring.head.fetch_add(1 + payloadSize);
    }
    void fill(Word position, Heading heading, const std::vector<Word>& payload) {
        for (std::size_t i = 0; i < payload.size(); ++i) {
            words[(position + 1 + i) % wordCount] = payload[i];
        }
        words[position % wordCount] = heading.packed(position, payload.size());
    }
    void send(Word value) { fill(reserve(2), {}, {value, 0}); }

    std::vector<Word> firstWords(bool targetHasEnded = false) {
        std::vector<Word> found;
        reader.beginBatch(targetHasEnded);
        while (const Record* const record = reader.next()) {
            found.push_back(record->word(0));
        }
        return found;
    }
};

TEST(Ring, HandsOverEachRecordOnceThroughManyLaps) {
    const auto test = std::make_unique<TestRing>();
    for (Word i = 0; i < 3 * TestRing::wordCount; ++i) {
        test->send(i);
        ASSERT_EQ(test->firstWords(), std::vector{i});
    }
    EXPECT_EQ(test->ring.tail, test->ring.head);
    EXPECT_EQ(test->reader.lost(), 0);
}

TEST(Ring, PassesAnUnfinishedRecordAndHandsItOverLate) {
    const auto test = std::make_unique<TestRing>();
    const Word slow = test->reserve(1);
    test->reserve(5);
    test->send(2);
    EXPECT_EQ(test->firstWords(), std::vector<Word>());
    EXPECT_EQ(test->firstWords(), std::vector<Word>{2});
    EXPECT_EQ(test->ring.tail, test->ring.head);
    test->fill(slow, {}, {1});
    test->send(3);
    EXPECT_EQ(test->firstWords(), (std::vector<Word>{1, 3}));
    EXPECT_EQ(test->reader.lost(), 0);
    EXPECT_EQ(test->firstWords(true), std::vector<Word>());
    EXPECT_EQ(test->reader.lost(), 1);
}

TEST(Ring, KeepsTheWordsOfAnUnfinishedRecordUntilItIsFinished) {
    const auto test = std::make_unique<TestRing>();
    const Word slow = test->reserve(1);
    for (Word i = 0; i < 4 * TestRing::wordCount; ++i) {
        test->send(i);
        test->firstWords();
        if (i == 2 * TestRing::wordCount) {
            EXPECT_EQ(test->blockedBits[0], 3);
            test->fill(slow, {}, {77});
            EXPECT_EQ(test->firstWords(), std::vector<Word>{77});
        }
    }
    EXPECT_EQ(test->ring.hasBlockedWords, 0);
    EXPECT_EQ(test->reader.lost(), 0);
}

TEST(Ring, OutlastsMoreUnfinishedRecordsThanItHolds) {
    const auto test = std::make_unique<TestRing>();
    for (Word i = 0; i < 3 * TestRing::wordCount; ++i) {
        test->reserve(1);
        test->send(i);
        std::vector<Word> found = test->firstWords();
        ASSERT_EQ(found.empty() ? test->firstWords() : found, std::vector{i});
    }
    test->firstWords(true);
    EXPECT_EQ(test->reader.lost(), 3 * TestRing::wordCount);
}

RC_GTEST_PROP(Ring, MakesAReadableTraceOfWhateverTheTargetScribbles, ()) {
    const auto test = std::make_unique<TestRing>();
    for (int i = 0; i < 40; ++i) {
        std::vector<Word> payload(anyBetween(0, 40));
        std::ranges::generate(payload,
                              [] { return anyBetween(0, 1) == 0 ? anyBetween(0, 3) : anyBetween(0, UINT64_MAX - 1); });
        test->fill(test->reserve(anyBetween(0, 40)), Heading::unpacked(anyBetween(0, UINT32_MAX)), payload);
    }
    test->ring.head = anyBetween(0, 1) == 0 ? test->ring.head.load() : anyBetween(0, UINT64_MAX - 1);
    FrameNamer namer(Symbols::create().value());
    TraceBuilder builder(TraceWriter(), namer);
    test->reader.beginBatch(true);
    while (const Record* const record = test->reader.next()) {
        builder.take(*record);
    }
    RC_ASSERT(test->ring.tail <= TestRing::wordCount + Heading::longestPayload);
    RC_ASSERT(builder.info().failures.size() <= hook::mostFailuresCaptured);
}

} // namespace
} // namespace fragscope::test
