#include "tests/heap/runtime_checks.h"

namespace fragscope::test {
namespace {

using testing::HasSubstr;
using PythonPools = ForEachProgram;

INSTANTIATE_TEST_SUITE_P(Runtime, PythonPools, testing::ValuesIn(runtimePrograms("python-", "python3")), numbered);

/// What sys._debugmallocstats() gives as the bytes in allocated blocks.
Bytes ownFigureOf(Python& python) {
    const Scratch scratch;
    python.run("import os, re; os.dup2(os.open('" + scratch.path("stats") + "', os.O_CREAT | os.O_WRONLY), 2)");
    python.run("pattern = re.compile(r'in allocated blocks *= *([0-9,]+)')");
    return std::stoull(python.run("sys._debugmallocstats(); print(pattern.search(open('" + scratch.path("stats") +
                                  "').read())[1].replace(',', ''), end='')"));
}

TEST_P(PythonPools, HoldWhatPythonSaysAndAreCountedByType) {
    Python python({GetParam()});
    python.run("class Plain: pass");
    python.run("class Slotted: __slots__ = ('x',)");
    python.run("class Number(float): __slots__ = ()");
    python.run(
        "kept = [[kind() for _ in range(90000)][::step] for kind, step in ((Plain, 3), (Slotted, 9), (Number, 2))]");
    const Bytes expected = ownFigureOf(python);
    const Json heap = json({"heap", python.id()});
    const Json pools = rowWhere(heap.at("allocators"), "name", "pymalloc");
    EXPECT_EQ(pools.at("depth"), "blocks");
    EXPECT_THAT(pools.at("version").get<std::string>(),
                testing::StartsWith(python.run("print(*sys.version_info[:2], sep='.', end='')")));
    EXPECT_TRUE(isWithin(0.01, pools.at("live_bytes"), expected));
    EXPECT_EQ(rowWhere(heap.at("kinds"), "name", "Plain").at("block_count"), 30000);
    EXPECT_EQ(rowWhere(heap.at("kinds"), "name", "Slotted").at("block_count"), 10000);
    EXPECT_EQ(rowWhere(heap.at("kinds"), "name", "Number").at("block_count"), 45000);
    expectTheSameEverywhere(python.pid(), "pymalloc");
}

TEST_P(PythonPools, NameTheTypeThatPinsThemAndTheAdviceHelps) {
    Python sick({GetParam()});
    Python advised({GetParam()});
    for (Python* const python : {&sick, &advised}) {
        python->run("class Point: __slots__ = ('x', 'y')");
    }
    sick.run("points = [Point() for _ in range(1000000)]");
    EXPECT_TRUE(findingOf(sick.id(), "heap-holes").empty());
    sick.run("points = points[::2000]");
    EXPECT_THAT(findingOf(sick.id(), "heap-holes").dump(),
                testing::AllOf(HasSubstr(R"(500 objects of the type \"Point\")"), HasSubstr("generator")));

    advised.run("points = [p for i, p in enumerate(Point() for _ in range(1000000)) if i % 2000 == 0]");
    EXPECT_TRUE(findingOf(advised.id(), "heap-holes").empty());
    EXPECT_LT(anonymousBytesOf(advised.pid()), anonymousBytesOf(sick.pid()) / 3);
}

TEST_P(PythonPools, ThatAreTurnedOffAreOnlyRecognised) {
    const Python python({"env", "PYTHONMALLOC=malloc", GetParam()});
    const Json pools = allocatorOf(python.id(), "pymalloc");
    EXPECT_EQ(pools.at("depth"), "recognised");
    EXPECT_EQ(pools.at("live_bytes"), nullptr);
    EXPECT_THAT(pools.at("reason").dump(), HasSubstr("PYTHONMALLOC"));
}

} // namespace
} // namespace fragscope::test
