// From a trace's figures to a line of code: the peak, wrappers, the flame graph and exports.

#include "engine/analysis/traces/flame_graph.h"
#include "engine/analysis/traces/wrappers.h"
#include "engine/source/choice.h"
#include "tests/trace/joined_run.h"

namespace fragscope::test {
namespace {

using testing::HasSubstr;

constexpr Bytes atThePeak = Bytes{40'000} * 1000;

class Profile : public testing::Test {
protected:
    TracedRun run{{"--heap"}, {targetPath("joined64"), "peak"}};
    std::string peak = run.file() + "@peak";
    Scratch scratch;
};

TEST_F(Profile, TheLastCapturePointsToThePeakWhichHasItsMap) {
    EXPECT_LT(json({"heap", run.file()}).at("live_bytes"), mebibyte);
    EXPECT_THAT(cli({"heap", run.file()}).out, HasSubstr("@peak"));
    EXPECT_THAT(cli({"heap", peak}).out, testing::Not(HasSubstr("@peak")));
    EXPECT_EQ(siteStarting(json({"heap", peak}), "grabMemory").value("size", 0), atThePeak);
    EXPECT_GT(json({"summary", peak}).at("resident_bytes"), atThePeak);
}

TEST_F(Profile, NoMomentTakesTheTracedHeapForMemoryThatWasNotSeen) {
    EXPECT_THAT(cli({"summary", peak}).out, HasSubstr("in RAM is in use in"));
    for (int number = 1; number <= json({"summary", peak}).at("capture_count"); ++number) {
        const std::string moment = fmt::format("{}@{}", run.file(), number);
        EXPECT_THAT(json({"explain", moment}).at("unseen"), testing::IsEmpty()) << moment;
        EXPECT_THAT(cli({"summary", moment}).out + cli({"explain", moment}).out,
                    testing::Not(HasSubstr("with --detail heap")));
    }
}

TEST_F(Profile, TheUserNamesMoreWrappersWhenReadingOrTracing) {
    EXPECT_EQ(siteStarting(json({"heap", peak, "--wrapper", "grab*"}), "loadLevel").value("size", 0), atThePeak);
    const TracedRun named({"--heap", "--wrapper", "grabMemory"}, {targetPath("joined64"), "peak"});
    EXPECT_EQ(siteStarting(json({"heap", named.file() + "@peak"}), "loadLevel").value("size", 0), atThePeak);
}

TEST_F(Profile, TheFlameGraphAddsUpFromEitherEnd) {
    Progress progress;
    const Source source = openSource(peak, {}, progress).value();
    const Chosen chosen = loadChosen(source, progress).value();
    const TracedMomentPtr moment =
        TracePlayer(source.file)
            .momentAt(source.entries.at(source.picked.value_or(0)), chosen.titled.capture, progress)
            .value();
    for (const FlameRoot root : {FlameRoot::Outermost, FlameRoot::CallSite}) {
        const FlameGraph graph = flameGraphOf(*moment, root);
        const auto named = [&](const char* name) {
            return *std::ranges::find(graph.nodes, name,
                                      [&](const FlameGraph::Node& node) { return graph.names[node.name]; });
        };
        EXPECT_EQ(graph.nodes.front().extent.size(), moment->heap.value_or(HeapUse()).model->sums().live);
        EXPECT_EQ(named("loadLevel").extent.size(), atThePeak);
        EXPECT_EQ(named("loadLevel").count, 40'000);
        EXPECT_EQ(named("loadLevel").depth < named("grabMemory").depth, root == FlameRoot::Outermost);
        EXPECT_EQ(rangesOfStacks(*moment, graph.stacksOf(named("loadLevel"))).size(), atThePeak);
    }
}

TEST_F(Profile, IsExportedAsFoldedStacksOverItsOwnKindOfFileOnly) {
    EXPECT_THAT(cli({"export", peak, "--format", "folded"}).out, HasSubstr(";loadLevel;grabMemory;xmalloc 40000000\n"));
    const std::string notes = scratch.write("notes", "Call Ann; room 12\nand buy milk\n");
    for (const char* const format : {"folded", "pprof", "folded"}) {
        EXPECT_EQ(cli({"export", peak, "--format", format, "-o", scratch.path("out")}).status, 0);
        EXPECT_EQ(cli({"export", peak, "--format", format, "-o", notes}).status, 2);
    }
}

TEST_F(Profile, IsReadByTheRealPprof) {
    if (tracingTools().empty()) {
        GTEST_SKIP() << "./dev test tracing has pprof";
    }
    ASSERT_EQ(cli({"export", peak, "--format", "pprof", "-o", scratch.path("out")}).status, 0);
    const Outcome top = runProgram(
        {tracingTools() + "/tools/bin/go", "tool", "pprof", "-top", "-lines", "-unit=B", scratch.path("out")});
    EXPECT_THAT(top.out, HasSubstr("Type: inuse_space")) << top.err;
    EXPECT_THAT(top.out, testing::ContainsRegex("40000000B +[0-9.]+% +loadLevel [^ ]*joined.cpp:[0-9]+"));
}

TEST(CallSites, OfMappingsAreRankedByWhatTheyGained) {
    const TracedRun run({}, {targetPath("traced64"), "mappings"});
    const Json sites = json({"diff", run.file() + "@1", run.file()}).at("call_sites");
    EXPECT_THAT(sites.at(0).at("site"), testing::StartsWith("scenario::keepsAnArena"));
    EXPECT_EQ(sites.at(0).at("delta_bytes"), 64 * mebibyte);
}

TEST(ADiffOfATrace, SaysThatTheGrowthUpToThePeakIsInUse) {
    const TracedRun run({"--heap"}, {productPath("fragscope-demo"), "heap-pinned", "--every", "1ms", "--exit"});
    EXPECT_THAT(cli({"diff", run.file() + "@1", run.file() + "@peak"}).out, HasSubstr("mostly in use in the heap"));
}

TEST(Wrappers, AreToldByTheirNames) {
    for (const char* const name :
         {"xmalloc", "zmalloc", "ztrymalloc_usable_internal", "PyMem_Malloc", "_PyMem_RawRealloc", "g_try_malloc0_n",
          "CRYPTO_zalloc", "sqlite3Malloc", "os::malloc", "xstrdup", "ruby_xmalloc2", "__rust_alloc_zeroed",
          "alloc::raw_vec::finish_grow"}) {
        EXPECT_TRUE(isWrapper(name)) << name;
    }
    for (const char* const name :
         {"", "main", "allocateSound", "malloc_stats_page", "a_test_that_leaks_with_malloc", "Pool::get"}) {
        EXPECT_FALSE(isWrapper(name)) << name;
    }
    for (const char* const pattern : {"get", "Pool::*", "*::get", "game*Pool*g*t"}) {
        EXPECT_TRUE(isWrapper("game::Pool::get", std::array{std::string(pattern)})) << pattern;
        EXPECT_FALSE(isWrapper("game::Spool::fill", std::array{std::string(pattern)})) << pattern;
    }
}

} // namespace
} // namespace fragscope::test
