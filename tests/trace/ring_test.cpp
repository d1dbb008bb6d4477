#include "engine/trace/trace_builder.h"
#include "tests/support/property.h"

namespace fragscope::test {
namespace {

using hook::Heading;
using hook::RecordType;
using hook::Word;

/// A ring that a test writes to, as a hook would or as none should.
struct TestRing {
    static constexpr Word wordCount = 2048;

    hook::Ring ring{.wordCount = wordCount};
    std::array<Word, wordCount> words{};
    RingReader reader{ring};

    /// Returns where it starts.
    Word reserve(std::size_t payloadSize) { return ring.head.fetch_add(1 + payloadSize); }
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

TEST(Ring, WaitsForAnUnfinishedRecordUntilItsThreadIsDead) {
    const auto test = std::make_unique<TestRing>();
    const Word slow = test->reserve(1);
    test->send(2);
    test->reserve(5);
    test->send(4);
    EXPECT_EQ(test->firstWords(), std::vector<Word>());
    test->fill(slow, {}, {1});
    EXPECT_EQ(test->firstWords(), (std::vector<Word>{1, 2}));
    EXPECT_EQ(test->firstWords(true), std::vector<Word>{4});
    EXPECT_EQ(test->reader.lost(), 1);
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
    TraceBuilder builder;
    test->reader.beginBatch(true);
    while (const Record* const record = test->reader.next()) {
        builder.take(*record);
    }
    RC_ASSERT(test->ring.tail <= TestRing::wordCount + Heading::longestPayload);
    RC_ASSERT(builder.info().failures.size() <= hook::mostFailuresCaptured);
}

} // namespace
} // namespace fragscope::test
