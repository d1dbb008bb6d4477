#include "tests/trace/traced_run.h"

namespace fragscope::test {
namespace {

using TracedOnWindows = AtEachWidth;
INSTANTIATE_TEST_SUITE_P(Bits, TracedOnWindows, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(TracedOnWindows, SeesTheNewerCallsAndThoseThatAreLookedUpOrDelayLoaded) {
    const TracedRun run({}, {target(), "newer-calls"});
    const Json mappings = run.events().at("mappings");
    for (const char* const name :
         {"VirtualAllocEx", "VirtualAlloc2", "MapViewOfFile3", "looked-up", "delayed", "delayed-again"}) {
        SCOPED_TRACE(name);
        expectMadeBy(rowAt(mappings, run.said(name).address), run.said(name), "scenario::newerCalls");
    }
    EXPECT_TRUE(rowAt(mappings, run.said("freed").address).empty());
}

TEST_P(TracedOnWindows, NamesTheDemosCodeFromItsPdbAlsoOnAnotherMachine) {
    const Scratch scratch;
    const std::string name = GetParam() == 64 ? "fragscope-demo" : "fragscope-demo32";
    const std::string program = scratch.path(name + ".exe");
    std::filesystem::copy(productPath(name), program);
    const TracedRun run({"--heap"}, {program, "heap-pinned", "--every", "1ms", "--exit"});
    const auto named = testing::ContainsRegex("rememberSession .shapes_traced.cpp:");
    EXPECT_THAT(cli({"heap", run.file()}).out, testing::Not(named));
    std::filesystem::remove(program);
    EXPECT_THAT(cli({"heap", run.file(), "--symbols", FRAGSCOPE_PRODUCT_DIR}).out, named);
}

} // namespace
} // namespace fragscope::test
