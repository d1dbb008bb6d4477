// Each finding on real programs, sick and healthy, and its advice followed.

#include "tests/heap/runtimes.h"
#include "tests/heap/shaped_heap.h"
#include "tests/support/cli.h"
#include "tests/support/demo.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Json findingsOf(const ChildProcess& child) {
    return json({"explain", std::to_string(child.pid())}).at("findings");
}

Words idsOf(const ChildProcess& child) {
    Words ids;
    for (const Json& finding : findingsOf(child)) {
        ids.push_back(finding.at("id"));
    }
    return ids;
}

TEST(HeapFindings, PythonWithHolesGetsACallThatReturnsThem) {
    Python python;
    EXPECT_THAT(idsOf(python), IsEmpty());
    EXPECT_EQ(json({"heap", std::to_string(python.pid()), "--leaks"}).at("leaked_bytes"), 0);

    python.run("a = [bytes(2000) + b'x' for _ in range(50000)]");
    EXPECT_THAT(idsOf(python), IsEmpty()) << "a full heap";

    python.run("a = a[::40]");
    ASSERT_THAT(idsOf(python), ElementsAre("heap-holes"));
    const std::string advice = findingsOf(python).at(0).at("advice");
    const Bytes returnable = json({"heap", std::to_string(python.pid())}).at("returnable_bytes");
    const Bytes before = anonymousBytesOf(python.pid());
    python.run(advice.substr(advice.find("ctypes"), advice.find(" after") - advice.find("ctypes")));
    EXPECT_TRUE(isWithin(0.02, returnable, before - anonymousBytesOf(python.pid())));
    EXPECT_THAT(idsOf(python), IsEmpty());
}

TEST(HeapFindings, HolesThatATrimWouldNotReturnGetNoAdviceToTrim) {
    ShapedHeap child;
    child.ask("scatter 200000 200 300 4 1");
    ASSERT_THAT(idsOf(child), ElementsAre("heap-holes"));
    const Json finding = findingsOf(child).at(0);
    EXPECT_THAT(finding.at("text"), HasSubstr("shares pages with blocks in use"));
    EXPECT_THAT(finding.at("advice"), testing::AllOf(HasSubstr("long-lived"), testing::Not(HasSubstr("malloc_trim"))));
}

TEST(HeapFindings, NameTheClassThatPinsAndTheClassThatLeaks) {
    DemoProcess holes("", {"heap-holes"});
    holes.stepToTheEnd();
    ASSERT_THAT(idsOf(holes), ElementsAre("heap-holes"));
    EXPECT_THAT(findingsOf(holes).at(0).at("text"), HasSubstr("demo::Session"));

    DemoProcess leak("", {"heap-leak"});
    leak.stepToTheEnd();
    ASSERT_THAT(idsOf(leak), ElementsAre("heap-leak"));
    EXPECT_THAT(findingsOf(leak).at(0).at("text"), HasSubstr("demo::Thumbnail"));
}

TEST(HeapFindings, ArenasAreBlamedOnlyForWhatIsFreeInSeveral) {
    constexpr const char* bursts = "threads 8 12000 1500 2500 100 0";
    ShapedHeap bloated("heap-shapes64", {"env", "MALLOC_ARENA_MAX=16"});
    bloated.ask(bursts);
    ASSERT_THAT(idsOf(bloated), ElementsAre("malloc-arenas", "heap-holes"));
    EXPECT_THAT(findingsOf(bloated).at(0).at("advice"), HasSubstr("MALLOC_ARENA_MAX=2"));

    ShapedHeap advised("heap-shapes64", {"env", "MALLOC_ARENA_MAX=2"});
    advised.ask(bursts);
    EXPECT_LT(anonymousBytesOf(advised.pid()), anonymousBytesOf(bloated.pid()) / 3);
    EXPECT_THAT(idsOf(advised), testing::Not(testing::Contains("malloc-arenas")));

    ShapedHeap inUse("heap-shapes64", {"env", "MALLOC_ARENA_MAX=16"});
    inUse.ask("threads 7 100 100 200 1 0");
    inUse.ask("threads 1 100000 1500 2500 1 0");
    EXPECT_THAT(idsOf(inUse), IsEmpty());
}

TEST(HeapFindings, SayWhatWasNotSeen) {
    ShapedHeap child;
    child.ask("map 100000000");
    const std::string pid = std::to_string(child.pid());
    EXPECT_THAT(json({"explain", pid}).at("unseen").dump(), HasSubstr("not in a heap that was read"));
    EXPECT_THAT(json({"explain", pid, "--detail", "pages"}).at("assumptions").dump(),
                HasSubstr("malloc holds was not judged"));
}

} // namespace
} // namespace fragscope::test
