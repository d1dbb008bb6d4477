#include "tests/heap/runtime_checks.h"

#include <regex>

namespace fragscope::test {
namespace {

using testing::HasSubstr;
using HotSpot = ForEachProgram;

INSTANTIATE_TEST_SUITE_P(Runtime, HotSpot, testing::ValuesIn(runtimePrograms("java-", "java")), numbered);

/// The sum of the sizes in `text` that `pattern` matches, as a number and then K or M.
Bytes sumIn(const std::string& text, const char* pattern) {
    const std::regex expression(pattern);
    Bytes total = 0;
    for (std::sregex_iterator match(text.begin(), text.end(), expression), end; match != end; ++match) {
        total += std::stoull((*match)[1]) * ((*match)[2] == "M" ? mebibyte : kibibyte);
    }
    return total;
}

void expectNear(const Json& arena, const char* key, Bytes expected) {
    EXPECT_NEAR(arena.at(key).get<double>(), static_cast<double>(expected),
                static_cast<double>(std::max(mebibyte, expected / 50)))
        << arena;
}

TEST_P(HotSpot, AgreesWithJcmdUnderEachCollector) {
    for (const std::string collector : {"G1", "Serial", "Parallel", "Z", "Shenandoah"}) {
        SCOPED_TRACE(collector);
        const std::string flag = "-XX:+Use" + collector + "GC";
        if (runProgram({GetParam(), flag, "-version"}).status != 0) {
            continue;
        }
        Jvm jvm(GetParam(), {flag, "-XX:NativeMemoryTracking=summary"});
        // The first call of jcmd itself takes some of the heap.
        const std::string tracked = jvm.jcmd("VM.native_memory");
        jvm.openDeflaters(1);
        const std::string info = jvm.jcmd("GC.heap_info");
        const Json arenas = json({"heap", jvm.id()}).at("arenas");
        const Json heap = rowWhere(arenas, "role", "java-heap");
        expectNear(heap, "held_bytes", sumIn(tracked, R"(Java Heap \(reserved=\d+KB, committed=(\d+)(K))"));
        expectNear(heap, "live_bytes",
                   sumIn(info.substr(0, info.find("Metaspace")),
                         collector == "Shenandoah" ? R"((\d+)([KM]) used)" : R"(used (\d+)([KM]))"));
        expectNear(rowWhere(arenas, "role", "code-cache"), "held_bytes",
                   sumIn(tracked, R"(Code \(reserved=\d+KB, committed=(\d+)(K))"));
        if (const Bytes metaspace = sumIn(info, R"(Metaspace +used (\d+)(K))"); metaspace > 0) {
            expectNear(rowWhere(arenas, "role", "metaspace"), "live_bytes", metaspace);
        }
        EXPECT_EQ(heap.at("block_count"), nullptr);
    }
}

TEST_P(HotSpot, SaysWhatIsOutsideTheJavaHeapAndTheAdviceHelps) {
    Jvm jvm(GetParam(), {"-XX:+UseSerialGC"});
    EXPECT_THAT(json({"explain", jvm.id()}).at("findings"), testing::IsEmpty());
    jvm.openDeflaters(2000);
    const Json finding = findingOf(jvm.id(), "outside-java-heap");
    EXPECT_THAT(finding.value("text", ""), testing::ContainsRegex("Of the rest, [0-9]+ MiB is in use in malloc"));
    EXPECT_THAT(finding.value("advice", ""), HasSubstr("Deflater"));
    jvm.openDeflaters(0);
    EXPECT_LT(allocatorOf(jvm.id(), "glibc").at("live_bytes"), 64 * mebibyte);
}

TEST(HotSpotInFiles, HasTheSameFigures) {
    const Jvm jvm("java",
                  {"-XX:+UseSerialGC", "-Xmx192m", "-XX:CompressedClassSpaceSize=8m", "-XX:ReservedCodeCacheSize=8m"});
    expectTheSameEverywhere(jvm.pid(), "hotspot");
}

} // namespace
} // namespace fragscope::test
