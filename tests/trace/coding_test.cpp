#include "engine/model/capture.h"
#include "engine/store/database/trace_coding.h"
#include "engine/store/reader/capture_loader.h"
#include "tests/support/property.h"

namespace fragscope::test {
namespace {

std::uint64_t anyNumberUpTo(std::uint64_t most) {
    return anyBetween(0, 2) == 0 ? anyBetween(0, most) >> anyBetween(0, 60) : anyBetween(0, 2);
}

Event anyEvent() {
    return {.action = static_cast<Action>(anyBetween(0, enumCount<Action> - 1)),
            .call = static_cast<Call>(anyBetween(0, enumCount<Call> - 1)),
            .isInferred = anyBetween(0, 1) == 1,
            .stack = static_cast<StackId>(anyNumberUpTo(UINT32_MAX)),
            .thread = static_cast<std::uint32_t>(anyNumberUpTo(UINT32_MAX)),
            .address = anyNumberUpTo(highestCeiling),
            .size = anyNumberUpTo(highestCeiling),
            .heap = anyNumberUpTo(highestCeiling),
            .time = static_cast<std::int64_t>(anyNumberUpTo(highestCeiling))};
}

std::vector<Event> decoded(std::string_view bytes) {
    std::vector<Event> events;
    decodeEvents(bytes, [&events](const Event& event) { events.push_back(event); });
    return events;
}

RC_GTEST_PROP(TraceCoding, EventsComeBackAsTheyWent, ()) {
    std::vector<Event> events(anyBetween(0, 50));
    EventEncoder encoder;
    for (Event& event : events) {
        encoder.add(event = anyEvent());
    }
    RC_ASSERT(decoded(encoder.bytes()) == events);
}

RC_GTEST_PROP(TraceCoding, StacksComeBackAcrossChunks, ()) {
    StackCoder encoder;
    StackCoder decoder;
    Stacks stacks{.sites = std::vector<std::vector<Frame>>(6)};
    for (StackId id = 1; id < 20; ++id) {
        std::vector<SiteId> sites(anyBetween(0, 8));
        std::ranges::generate(sites, [] { return static_cast<SiteId>(anyNumberUpTo(5)); });
        std::string chunk;
        encoder.encode(sites, chunk);
        decoder.decode(chunk, stacks);
        RC_ASSERT(std::ranges::equal(stacks.sitesOf(id), sites));
    }
}

TEST(TraceCoding, RefusesAChunkThatIsCutOrNamesNoSite) {
    EventEncoder encoder;
    encoder.add({.address = 1 << 30, .size = 1 << 20});
    const std::string_view bytes = encoder.bytes();
    EXPECT_THROW(decoded(bytes.substr(0, bytes.size() - 1)), Damage);

    std::string chunk;
    StackCoder().encode(std::array<SiteId, 1>{3}, chunk);
    Stacks stacks{.sites = std::vector<std::vector<Frame>>(3)};
    EXPECT_THROW(StackCoder().decode(chunk, stacks), Damage);
}

} // namespace
} // namespace fragscope::test
