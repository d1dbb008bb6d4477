#include "engine/trace/linux/safe_point.h"
#include "tests/trace/joined_run.h"

#include <sys/ptrace.h>

#include <csignal>

namespace fragscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The target "joined" at both widths and, under "./dev test tracing", with other versions of glibc.
Words joinedTargets() {
    Words programs;
    std::ranges::transform(targetWidths(), std::back_inserter(programs),
                           [](int bits) { return targetPath("joined" + std::to_string(bits)); });
    if (!tracingTools().empty()) {
        for (const auto& entry : std::filesystem::directory_iterator(tracingTools() + "/programs")) {
            programs.push_back(entry.path());
        }
    }
    return programs;
}

int joinCount() {
    return tracingTools().empty() ? 3 : 200;
}

class Ready : public ChildProcess {
public:
    explicit Ready(const Words& command) : ChildProcess(command) { readLine(); }
    std::string ask(const std::string& letter) {
        write(letter);
        return readLine();
    }
};

Outcome leave(JoinedRun& run) {
    ::kill(static_cast<pid_t>(run.tracer().pid()), SIGINT);
    return run.tracer().finish();
}

using JoinedOnLinux = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Programs, JoinedOnLinux, testing::ValuesIn(joinedTargets()));

TEST_P(JoinedOnLinux, ShowsOlderBlocksAsOlderAndNotAsHoles) {
    Ready program({GetParam(), "obeys"});
    program.readLine();
    JoinedRun run(program.pid(), {"--heap"});
    program.ask("a");
    program.ask("f");
    program.ask("p");
    EXPECT_EQ(leave(run).status, 0);
    EXPECT_NEAR(siteStarting(json({"heap", run.file() + "@1"}), "(older").value("count", 0), 20'000, 20);
    const Json heap = json({"heap", run.file()});
    EXPECT_NEAR(siteStarting(heap, "(older").value("count", 0), 15'000, 20);
    EXPECT_EQ(siteStarting(heap, "grabMemory").value("size", 0), 3000 * 2000);
    EXPECT_FALSE(rowWhere(heap.at("call_sites"), "size", 7003).empty()) << "dlsym gives the hook";
    EXPECT_NEAR(heap.at("free_bytes").get<double>(), 5000 * 1008, 600'000);
    const Json gains = json({"diff", run.file() + "@1", run.file()}).at("heap").at("call_sites");
    EXPECT_THAT(gains.front().at("site"), testing::StartsWith("grabMemory"));
    EXPECT_THAT(gains.back().at("site"), testing::StartsWith("(older"));
}

TEST_P(JoinedOnLinux, GetsItsOwnFunctionsBackHoweverTheTracerEnds) {
    Ready program({GetParam(), "obeys"});
    program.readLine();
    const auto ownerOfMalloc = [&] {
        std::string owner = program.ask("w");
        program.readLine();
        return owner;
    };
    for (const int signal : {SIGINT, SIGKILL}) {
        JoinedRun run(program.pid(), {});
        EXPECT_THAT(ownerOfMalloc(), HasSubstr("fragscope-hook"));
        ::kill(static_cast<pid_t>(run.tracer().pid()), signal);
        run.tracer().finish();
        EXPECT_THAT(ownerOfMalloc(), HasSubstr("libc."));
    }
}

TEST_P(JoinedOnLinux, IsNotDisturbedWhateverItIsDoing) {
    const Scratch scratch;
    for (const char* const mode : {"spins", "threads", "epoll"}) {
        Ready program({GetParam(), mode});
        const int count =
            GetParam() == targetPath("joined64") || GetParam() == targetPath("joined32") ? joinCount() : 5;
        for (int i = 0; i < (mode == std::string("threads") ? count : std::min(count, 30)); ++i) {
            const Outcome outcome =
                traceFor(program.pid(), "5ms", scratch.path("trace"), i % 4 == 0 ? Words{"--heap"} : Words());
            ASSERT_EQ(outcome.status, 0) << mode << outcome.err;
        }
        EXPECT_EQ(program.ask("\n"), "0 faults") << mode;
    }
}

TEST_P(JoinedOnLinux, SurvivesATracerThatIsKilledAtAnyPoint) {
    const Scratch scratch;
    Ready program({GetParam(), "threads"});
    for (int i = 0; i < 30; ++i) {
        const ChildProcess tracer({productPath("fragscope-cli"), "trace", "--heap", "--pid",
                                   std::to_string(program.pid()), "-o", scratch.path(std::to_string(i))});
        std::this_thread::sleep_for(std::chrono::milliseconds(2 * i));
    }
    EXPECT_EQ(program.ask("\n"), "0 faults");
}

TEST_P(JoinedOnLinux, FollowsForkVforkAndSpawnWhetherLaunchedOrJoined) {
    const auto expectChildrenIn = [](const std::string& file) {
        std::vector<Bytes> sizes;
        const Json pids =
            json({"query", file, "SELECT pid FROM captures GROUP BY pid ORDER BY min(number)"}).at("rows");
        for (const Json& row : pids) {
            const Json heap = json({"heap", file, "--process", row.at("pid").dump()});
            sizes.push_back(siteStarting(heap, "keepBlock").value("size", 0));
        }
        EXPECT_THAT(sizes, testing::ElementsAre(0, 7001, 7002, 7002));
    };
    const TracedRun launched({"--heap", "--children"}, {GetParam(), "children"});
    EXPECT_THAT(launched.outcome().err, Not(HasSubstr("not traced")));
    expectChildrenIn(launched.file());
    EXPECT_THAT(TracedRun({}, {GetParam(), "children"}).outcome().err, HasSubstr("3 child processes were not traced"));

    Ready program({GetParam(), "obeys"});
    program.readLine();
    JoinedRun joined(program.pid(), {"--heap", "--children"});
    program.ask("c");
    EXPECT_THAT(leave(joined).err, Not(HasSubstr("not traced")));
    expectChildrenIn(joined.file());
}

TEST(JoinedOnLinuxAlone, ASleepIsNeitherCutShortNorStartedAgain) {
    const Scratch scratch;
    Ready program({targetPath("joined64"), "sleeps"});
    ASSERT_EQ(traceFor(program.pid(), "5ms", scratch.path("trace")).status, 0);
    EXPECT_EQ(program.readLine(), "0 faults");
}

TEST(JoinedOnLinuxAlone, AlsoJoinsTheWorkersThatRunAlready) {
    const Scratch scratch;
    const Ready server({targetPath("joined64"), "prefork"});
    EXPECT_THAT(traceFor(server.pid(), "5ms", scratch.path("one")).err, HasSubstr("1 child process was not traced"));
    EXPECT_THAT(traceFor(server.pid(), "5ms", scratch.path("all"), {"--children"}).err, HasSubstr("of 2 processes"));
}

TEST(JoinedOnLinuxAlone, PythonAndAJvmComputeWhatTheyWouldHave) {
    const Scratch scratch;
    const char* const script = R"(
import hashlib, json, sys, threading
results = set(); done = threading.Event()
def work():
    while not done.is_set():
        results.add(hashlib.md5(json.dumps([{"n": i, "s": "x" * i} for i in range(900)]).encode()).hexdigest())
threads = [threading.Thread(target=work) for _ in range(2)]
for thread in threads: thread.start()
print("ready", flush=True); input(); done.set()
for thread in threads: thread.join()
print(len(results), "results"))";
    const std::string java = scratch.write("Busy.java", R"(import java.util.*; class Busy {
        static final Set<Integer> results = java.util.concurrent.ConcurrentHashMap.newKeySet();
        public static void main(String[] words) throws Exception {
            Thread worker = new Thread(() -> { for (;;) {
                var deflater = new java.util.zip.Deflater();
                deflater.setInput(new byte[90000]); deflater.finish();
                results.add(deflater.deflate(new byte[9000])); deflater.end(); } });
            worker.setDaemon(true); worker.start();
            while (results.isEmpty()) Thread.sleep(1);
            System.out.println("ready"); System.in.read(); System.out.println(results.size() + " results"); } })");
    for (const Words& command : {Words{"python3", "-c", script}, Words{"java", "-Xmx64m", java}}) {
        Ready program(command);
        for (int i = 0; i < joinCount(); ++i) {
            const Outcome outcome =
                traceFor(program.pid(), "20ms", scratch.path("trace"), i % 10 == 0 ? Words{"--heap"} : Words());
            ASSERT_EQ(outcome.status, 0) << command.front() << outcome.err;
        }
        EXPECT_EQ(program.ask("\n"), "1 results");
    }
}

void expectRefused(const ChildProcess& program, const char* reason) {
    const Scratch scratch;
    const std::string maps = "/proc/" + std::to_string(program.pid()) + "/maps";
    const Outcome outcome = traceFor(program.pid(), "5ms", scratch.path("trace"));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(reason));
    EXPECT_THAT(runProgram({"cat", maps}).out, Not(HasSubstr("fragscope-hook")));
    EXPECT_EQ(scratch.fileCount(), 0);
}

TEST(JoinedOnLinuxAlone, RefusesWhatIsNotSafeAndLeavesItUntouched) {
    expectRefused(Ready({targetPath("joined64"), "confined"}), "seccomp");
    ChildProcess linkedIn({targetPath("heap-shapes64-static")});
    linkedIn.write("sbrk 5000\n");
    linkedIn.readLine();
    expectRefused(linkedIn, "linked statically");
    const Ready debugged({targetPath("joined64"), "epoll"});
    ASSERT_EQ(::ptrace(PTRACE_SEIZE, debugged.pid(), 0, 0), 0);
    expectRefused(debugged, "a debugger");
}

TEST(SafePoint, IsOnlyWhereNoLockOfMallocOrTheLoaderCanBeHeld) {
    using enum Owner;
    const auto isSafe = [](std::vector<Owner> stack, bool waits) { return isSafePoint(stack, waits); };
    EXPECT_TRUE(isSafe({Application, Application, CLibrary, CLibrary, Application}, false));
    EXPECT_TRUE(isSafe({CLibrary, Application, CLibrary}, true));
    EXPECT_TRUE(isSafe({CLibrary, ProgramWithAllocator, CLibrary}, true));
    EXPECT_FALSE(isSafe({CLibrary, Application, CLibrary}, false)) << "it may be in malloc";
    EXPECT_FALSE(isSafe({CLibrary, CLibrary}, false)) << "an ending thread frees its cache";
    EXPECT_FALSE(isSafe({ProgramWithAllocator, CLibrary}, false));
    EXPECT_FALSE(isSafe({CLibrary, Allocator, Application, CLibrary}, true));
    EXPECT_FALSE(isSafe({CLibrary, Application, Loader, Application, CLibrary}, true)) << "a constructor";
    EXPECT_FALSE(isSafe({Application, CLibrary, Application, CLibrary}, false)) << "a callback";
    EXPECT_FALSE(isSafe({Application, Application}, false)) << "the stack is not whole";
    EXPECT_FALSE(isSafe({Application, CLibrary, Unknown}, false));
    EXPECT_FALSE(isSafe({}, true));
}

} // namespace
} // namespace fragscope::test
