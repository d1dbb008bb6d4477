#include "tests/heap/runtime_checks.h"

#include <thread>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

TEST(Jemalloc, AgreesWithMallctlAndAPurgeGivesBackWhatWasSaid) {
    PythonOnJemalloc python;
    python.run(
        "kept = [b'x' * (i % 900) for i in range(60000)][::7] + [b'y' * (20000 + i * 999) for i in range(300)][::9]");
    const auto figure = [&](const std::string& name) { return std::stoull(python.run("figure('" + name + "')")); };
    const Bytes held = figure("stats.active") + figure("stats.arenas.4096.pdirty") * 4 * kibibyte;
    const Bytes allocated = figure("stats.allocated");
    const Json read = allocatorOf(python.id(), "jemalloc");
    EXPECT_THAT(read.at("version").dump(), HasSubstr("5."));
    EXPECT_TRUE(isWithin(0.02, read.at("live_bytes"), allocated));
    EXPECT_TRUE(isWithin(0.02, read.at("held_bytes"), held));
    EXPECT_THAT(findingOf(python.id(), "heap-holes").dump(), HasSubstr("arena.4096.purge"));

    const Bytes before = anonymousBytesOf(python.pid());
    python.run("mallctl(b'arena.4096.purge', None, None, None, None)");
    EXPECT_TRUE(isWithin(0.05, read.at("returnable_bytes"), before - anonymousBytesOf(python.pid())));
    expectTheSameEverywhere(python.pid(), "jemalloc");
}

using Redis = ForEachProgram;
INSTANTIATE_TEST_SUITE_P(Runtime, Redis, testing::ValuesIn(runtimePrograms("redis", "redis-server")), numbered);

TEST_P(Redis, AgreesWithItsOwnFigureAndDefragmentingHelps) {
    if (std::getenv("FRAGSCOPE_RUNTIMES") == nullptr) {
        GTEST_SKIP() << "./dev test runtimes has a Redis";
    }
    const Scratch scratch;
    ChildProcess server({GetParam(), "--port", "0", "--unixsocket", scratch.path("socket"), "--save", "",
                         "--enable-debug-command", "yes"});
    while (server.readLine().find("eady to accept") == std::string::npos) {
    }
    const auto ask = [&](Words words) {
        words.insert(words.begin(),
                     {GetParam().substr(0, GetParam().rfind('-')) + "-cli", "-s", scratch.path("socket")});
        return runProgram(words).out;
    };
    const std::string id = std::to_string(server.pid());
    ask({"debug", "populate", "600000", "k", "100"});
    EXPECT_TRUE(findingOf(id, "heap-holes").empty());
    ask({"eval", "for i = 0, 599999 do if i % 10 ~= 0 then redis.call('del', 'k:' .. i) end end", "0"});
    // Redis samples the figure ten times a second.
    std::this_thread::sleep_for(std::chrono::seconds(1));
    const std::string info = ask({"info", "memory"});
    const Json before = allocatorOf(id, "jemalloc");
    EXPECT_TRUE(
        isWithin(0.02, before.at("live_bytes"), std::stoull(info.substr(info.find("allocator_allocated:") + 20))));
    EXPECT_THAT(findingOf(id, "heap-holes").dump(), HasSubstr("activedefrag"));

    ASSERT_THAT(ask({"config", "set", "activedefrag", "yes", "active-defrag-ignore-bytes", "1mb"}), HasSubstr("OK"));
    const auto isDefragmented = [&] {
        return allocatorOf(id, "jemalloc").at("pinned_bytes") < before.at("pinned_bytes").get<Bytes>() / 2;
    };
    for (int left = 300; left > 0 && !isDefragmented(); --left) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    EXPECT_TRUE(isDefragmented());
}

} // namespace
} // namespace fragscope::test
