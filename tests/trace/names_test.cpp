#include "engine/analysis/traces/runtime_frames.h"
#include "engine/symbols/symbols.h"
#include "engine/trace/hook/size_classes.h"

#include <gtest/gtest.h>

namespace fragscope::test {
namespace {

TEST(FunctionName, IsQualifiedAndHasNoParametersOrSuffix) {
    EXPECT_EQ(functionName("_ZN4game5Level4loadEi.cold"), "game::Level::load");
    EXPECT_EQ(functionName("_ZNK4game5Level4sizeEv"), "game::Level::size");
    EXPECT_EQ(functionName("_Znwm@@GLIBCXX_3.4"), "operator new");
    EXPECT_EQ(functionName("game::`anonymous namespace'::load"), "game::load");
    EXPECT_EQ(functionName("_ZN4game4growIiEEPT_m"), "game::grow<int>");
    EXPECT_EQ(functionName("_ZN4game5LevelclEv"), "game::Level::operator()");
    EXPECT_EQ(functionName("_ZN4game12_GLOBAL__N_14growEv"), "game::grow");
    EXPECT_EQ(functionName("inflate.part.0"), "inflate");
    EXPECT_EQ(functionName("runtime.mallocgc"), "runtime.mallocgc");
    EXPECT_EQ(functionName("_Znonsense"), "_Znonsense");
}

TEST(FrameDescription, SaysAsMuchAsIsKnown) {
    EXPECT_EQ(describe(Frame{"load_level", "/opt/game", "/src/game.cpp", 88}), "load_level (game.cpp:88)");
    EXPECT_EQ(describe(Frame{"inflate", "/lib/libz.so.1"}), "inflate (libz.so.1)");
    EXPECT_EQ(describe(Frame{.module = "C:\\Games\\game.exe", .offset = 0x1a2b}), "game.exe+0x1a2b");
}

TEST(SizeClasses, NeverShrinkARequestOrWasteMoreThanAnEighth) {
    for (std::size_t size = 0; size < 140'000; ++size) {
        const std::size_t rounded = hook::roundedToClass(size);
        ASSERT_TRUE(size <= rounded && rounded <= size + size / 8 && hook::roundedToClass(rounded) == rounded) << size;
    }
    EXPECT_EQ(hook::roundedToClass(SIZE_MAX), SIZE_MAX);
}

TEST(RuntimeFrames, IncludeACRuntimeThatIsLinkedIn) {
    for (const char* const function : {"malloc", "_malloc_base", "_calloc_dbg", "_recalloc_base", "_aligned_malloc"}) {
        EXPECT_TRUE(isRuntime({function, R"(C:\game\game.exe)"})) << function;
    }
    EXPECT_TRUE(
        isRuntime({"common_fopen", R"(C:\game\game.exe)", R"(minkernel\crts\ucrt\src\appcrt\stdio\fopen.cpp)"}));
    for (const char* const function : {"pool_malloc", "expand", "load_level"}) {
        EXPECT_FALSE(isRuntime({function, R"(C:\game\game.exe)"})) << function;
    }
}

} // namespace
} // namespace fragscope::test
