#include "tests/trace/traced_run.h"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

namespace fragscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

using TracedOnLinux = AtEachWidth;
INSTANTIATE_TEST_SUITE_P(Bits, TracedOnLinux, testing::ValuesIn(targetWidths()), testing::PrintToStringParamName());

TEST_P(TracedOnLinux, FollowsMappingsThatAreCutAndMoved) {
    const TracedRun run({}, {target(), "mappings"});
    const Json mappings = run.events().at("mappings");
    for (const char* const name : {"wide", "moved"}) {
        expectMadeBy(rowAt(mappings, run.said(name).address), run.said(name), "scenario::mappings");
    }
    const Said cut = run.said("cut");
    expectMadeBy(rowAt(mappings, cut.address), {cut.address, 2 * page, cut.line}, "scenario::mappings");
    EXPECT_TRUE(rowAt(mappings, cut.address + 2 * page).empty());
    expectMadeBy(rowAt(mappings, cut.address + 5 * page), {cut.address + 5 * page, 4 * page, cut.line},
                 "scenario::mappings");
    EXPECT_EQ(rowAt(mappings, run.said("break").address + 10 * page).at("call"), "brk");
}

TEST_P(TracedOnLinux, TiesWhatGlibcMapsToTheCallThatLedToIt) {
    const TracedRun run({}, {target(), "mappings"});
    const Json mappings = run.events().at("mappings");
    const Said behind = run.said("behind");
    expectMadeBy(rowAt(mappings, behind.address), {behind.address / page * page, 101 * page, behind.line},
                 "scenario::mappings");
    const Json arena = rowAt(mappings, run.said("arena").address);
    EXPECT_THAT(arena.at("site"), StartsWith("scenario::keepsAnArena"));
    EXPECT_EQ(arena.at("size"), GetParam() == 64 ? 64 * mebibyte : mebibyte);

    const Json stack = rowAt(mappings, run.said("stack").address);
    EXPECT_EQ(stack.at("call"), "pthread_create");
    EXPECT_EQ(stack.at("stack").at(0).at("line"), run.said("created").line);
    const Json guard = rowAt(json({"regions", run.file()}).at("regions"), addressIn(stack.at("start")));
    EXPECT_EQ(guard.at("start"), stack.at("start"));
    EXPECT_EQ(guard.at("size"), page);
}

TEST_P(TracedOnLinux, UnwindsThroughASignalHandler) {
    const TracedRun run({}, {target(), "mappings"});
    const Json mapping = rowAt(run.events().at("mappings"), run.said("handler").address);
    expectMadeBy(mapping, run.said("handler"), "scenario::onSignal");
    EXPECT_FALSE(rowWhere(mapping.at("stack"), "function", "scenario::mappings").empty()) << mapping;
}

TEST_P(TracedOnLinux, LeavesAForkedChildAlone) {
    const TracedRun run({"--heap"}, {target(), "forks"});
    const Json blocks = run.blocks();
    EXPECT_EQ(run.said("status").size, 5);
    EXPECT_TRUE(rowWhere(blocks, "size", 7007).empty());
    expectMadeBy(rowAt(blocks, run.said("parent").address), run.said("parent"), "scenario::forks");
}

TEST_P(TracedOnLinux, FollowsAnExecToTheOtherWidth) {
    const int other = FRAGSCOPE_HAS_32_BIT ? 96 - GetParam() : 64;
    const TracedRun run({"--heap"}, {target(), "execs", targetPath(fmt::format("traced{}", other)), "names"});
    const Json blocks = run.blocks();
    EXPECT_EQ(json({"summary", run.file()}).at("bits"), other);
    EXPECT_EQ(run.events().at("warnings"), Json::array());
    EXPECT_TRUE(rowWhere(blocks, "size", 8008).empty());
    expectMadeBy(rowAt(blocks, run.said("member").address), run.said("member"), "scenario::Level::load");
}

TEST_P(TracedOnLinux, DoesNotUnwindOffAStackOfTheProgramsOwn) {
    const TracedRun run({"--heap"}, {target(), "switches-stacks"});
    ASSERT_EQ(run.outcome().status, 0);
    expectMadeBy(rowAt(run.blocks(), run.said("switched").address), run.said("switched"), "scenario::onOtherStack");
}

TEST_P(TracedOnLinux, CapturesTheFailureThatMattersAfterManyHarmlessOnes) {
    const Json failures = TracedRun({}, {target(), "mistakes"}).events().at("failures");
    ASSERT_EQ(failures.size(), 2) << failures;
    EXPECT_EQ(failures[0].at("count"), 25);
    EXPECT_THAT(failures[1].at("site"), StartsWith("scenario::mistakes"));
    EXPECT_TRUE(failures[1].at("capture").is_number());
}

TEST_P(TracedOnLinux, TakesItsLastCaptureWhenAHandlerExits) {
    for (int i = 0; i < 5; ++i) {
        const TracedRun run({"--heap"}, {target(), "exits-from-a-handler"});
        EXPECT_EQ(run.outcome().status, 6);
        EXPECT_THAT(run.outcome().err, Not(HasSubstr("no last capture")));
    }
}

TEST(TracedOnLinuxAlone, RunsAProgramThatHasASanitizerOrSetsItsOwnSearchPath) {
    const Scratch scratch;
    const std::string library = scratch.write("early.cpp", R"(#include <cstdlib>
        int set = setenv("LD_LIBRARY_PATH", "/opt/mine", 1);)");
    const std::string program = scratch.write("main.cpp", R"(#include <cstdio>
        #include <cstdlib>
        extern int set;
        int main() { std::puts(std::getenv("LD_LIBRARY_PATH")); return set; })");
    ASSERT_EQ(runProgram({"g++", "-shared", "-fPIC", library, "-o", scratch.path("early.so")}).err, "");
    ASSERT_EQ(
        runProgram({"g++", "-fsanitize=address", program, scratch.path("early.so"), "-o", scratch.path("main")}).err,
        "");
    const TracedRun run({"--heap"}, {scratch.path("main")});
    EXPECT_EQ(run.outcome().out, "/opt/mine\n") << run.outcome().err;
    EXPECT_EQ(run.outcome().status, 0);
}

TEST(TracedOnLinuxAlone, InheritsIgnoredSignalsAndStillGivesItsStatus) {
    const Scratch scratch;
    const std::string script = "grep SigIgn /proc/$$/status; exit 7";
    const Outcome traced = runProgram({"env", "--ignore-signal=CHLD,TERM", productPath("fragscope-cli"), "trace", "-o",
                                       scratch.path("t"), "--", "sh", "-c", script});
    EXPECT_EQ(traced.status, 7);
    EXPECT_EQ(traced.out, runProgram({"env", "--ignore-signal=CHLD,TERM", "sh", "-c", script}).out);
}

TEST(TracedOnLinuxAlone, SeesTheEnvironmentAndDescriptorsOfAnUntracedRun) {
    const Scratch scratch;
    for (const Words& command : {Words{"env"}, Words{"sh", "-c", "env; ls /proc/$$/fd; exec env"}}) {
        Words plain{"env", "LD_PRELOAD=libm.so.6", "ASAN_OPTIONS=verify_asan_link_order=0"};
        Words traced = plain;
        traced.insert(traced.end(), {productPath("fragscope-cli"), "trace", "--heap", "-o", scratch.path("t"), "--"});
        plain.insert(plain.end(), command.begin(), command.end());
        traced.insert(traced.end(), command.begin(), command.end());
        EXPECT_EQ(runProgram(traced).out, runProgram(plain).out);
    }
}

TEST(TracedOnLinuxAlone, RealProgramsBehaveAsTheyDoUntraced) {
    const Scratch scratch;
    const std::string java = scratch.write("Sum.java", R"(class Sum { public static void main(String[] words) {
        System.out.println(java.util.stream.IntStream.range(0, 9999).parallel().sum()); System.exit(4); } })");
    const std::string cxx = scratch.write("a.cpp", "#include <map>\nint f(std::map<int, int>& m) { return m[1]; }");
    const char* const script = R"(new (require('worker_threads').Worker)('console.log(6 * 7)', {eval: true});
        console.log(require('child_process').execSync('echo child') + ''); process.exitCode = 3)";
    for (const Words& command : {Words{"node", "-e", script}, Words{"java", java}, Words{"g++", "-S", "-o-", cxx}}) {
        SCOPED_TRACE(command.front());
        const Outcome plain = runProgram(command);
        const TracedRun run({"--all-stacks"}, command);
        EXPECT_NE(plain.out, "");
        EXPECT_EQ(run.outcome().out, plain.out);
        EXPECT_EQ(run.outcome().status, plain.status);
        EXPECT_EQ(run.events().at("lost"), 0);
        EXPECT_GT(json({"heap", run.file()}).at("block_count"), 10);
    }
}

TEST(TracedOnLinuxAlone, GoesThroughAReplacementAllocator) {
    const TracedRun run({"--heap"}, {"env", "LD_PRELOAD=libjemalloc.so.2", targetPath("traced64"), "rounding"});
    EXPECT_EQ(run.said("usable").size, 40 * kibibyte);
    expectMadeBy(rowAt(run.blocks(), run.said("block").address), run.said("block"), "scenario::rounding");
    EXPECT_EQ(run.events().at("heaps").at(0).at("mode"), "another allocator");
}

TEST(TracedOnLinuxAlone, CountsWhatIsLostWhileFragscopeIsStopped) {
    const Scratch scratch;
    const std::string file = scratch.path("stopped.fragscope");
    ChildProcess tracer(
        {productPath("fragscope-cli"), "trace", "--heap", "-o", file, "--", targetPath("traced64"), "waits"});
    tracer.readLine();
    tracer.readLine();
    ::kill(static_cast<pid_t>(tracer.pid()), SIGSTOP);
    tracer.write("\n");
    EXPECT_THAT(tracer.readLine(), StartsWith("round 0 1"));
    ::kill(static_cast<pid_t>(tracer.pid()), SIGCONT);
    EXPECT_EQ(tracer.finish().status, 7);
    const Json events = json({"events", file});
    EXPECT_GT(events.at("lost"), 200'000);
    EXPECT_NEAR(events.at("lost").get<double>() + events.at("event_count").get<double>(), 400'000, 200);
    EXPECT_THAT(cli({"heap", file}).err, HasSubstr("lost"));
}

TEST(TracedOnLinuxAlone, GoesOnWhenFragscopeIsToldToEnd) {
    const Scratch scratch;
    const std::string file = scratch.path("ended.fragscope");
    ChildProcess tracer(
        {productPath("fragscope-cli"), "trace", "--heap", "-o", file, "--", targetPath("traced64"), "waits"});
    tracer.readLine();
    tracer.readLine();
    ::kill(static_cast<pid_t>(tracer.pid()), SIGTERM);
    while (json({"query", file, "SELECT title FROM captures"}).at("rows").back().at("title") != "stopped") {
    }
    tracer.write("\n");
    EXPECT_THAT(tracer.readLine(), StartsWith("round 0 1"));
    EXPECT_THAT(tracer.finish().err, HasSubstr("still running"));
}

TEST(Unhookable, StaticProgramGetsAnOrdinaryRecording) {
    for (const Words& command : {Words{targetPath("static-program")}, Words{"env", targetPath("static-program")}}) {
        const TracedRun run({"--every", "50ms"}, command);
        EXPECT_EQ(run.outcome().status, 3);
        EXPECT_EQ(run.outcome().out, "static\n");
        EXPECT_THAT(run.outcome().err, HasSubstr("static-program is linked statically, so it cannot be hooked"));
        EXPECT_THAT(json({"modules", run.file()}).dump(), HasSubstr("static-program"));
        EXPECT_THAT(cli({"events", run.file()}).err, HasSubstr("linked statically"));
    }
}

TEST(Unhookable, SetuidProgramIsToldApart) {
    const Scratch scratch;
    Words command{"su", "--version"};
    if (::getuid() == 0) {
        command = {scratch.path("setuid"), "names"};
        std::filesystem::copy(targetPath("traced64"), command.front());
        ASSERT_EQ(::chown(command.front().c_str(), 65534, 65534), 0);
        ASSERT_EQ(::chmod(command.front().c_str(), 04755), 0);
    }
    const TracedRun run({}, command);
    EXPECT_EQ(run.outcome().status, 0);
    EXPECT_THAT(run.outcome().err, HasSubstr("is setuid"));
    EXPECT_THAT(run.outcome().err, Not(HasSubstr("LD_PRELOAD")));
}

TEST(Hook, TracesAProgramOnMuslAndItsFork) {
    const Scratch scratch;
    const std::string source = scratch.write("musl.c", R"(
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        void* keep(int size) { return calloc(1, size); }
        int main(void) {
            if (fork() == 0) exit(!keep(5000));
            wait(0);
            return !keep(7000) || !aligned_alloc(64, 640);
        })");
    ASSERT_EQ(runProgram({"musl-gcc", "-g", "-O0", source, "-o", scratch.path("musl")}).status, 0);
    const TracedRun run({"--heap"}, {scratch.path("musl")});
    EXPECT_EQ(run.outcome().status, 0) << run.outcome().err;
    EXPECT_THAT(run.outcome().err, HasSubstr("1 child process was not traced"));
    EXPECT_THAT(rowWhere(run.blocks(), "size", 7000).dump(), HasSubstr("musl.c"));
    EXPECT_FALSE(rowWhere(run.blocks(), "size", 640).empty());
    EXPECT_TRUE(rowWhere(run.blocks(), "size", 5000).empty());
}

TEST(Hook, ShowsTheTargetNoUnwinderAndNeedsOnlyLibc) {
    const std::string symbols = runProgram({"nm", "--dynamic", FRAGSCOPE_HOOK}).out;
    EXPECT_THAT(symbols, HasSubstr(" T malloc"));
    for (const char* const unwanted : {"_Unwind_", "__cxa_atexit", " _Z", "dlopen", "__tls_get_addr"}) {
        EXPECT_THAT(symbols, Not(HasSubstr(unwanted)));
    }
    EXPECT_THAT(runProgram({"ldd", FRAGSCOPE_HOOK}).out, Not(testing::ContainsRegex("libstdc|libgcc|libm\\.")));
}

// The loader would stop the program for a version or a name that its glibc lacks.
TEST(Hook, ImportsOnlyWhatGlibc217HasAndAsksForNoVersion) {
    const std::string known =
        " __curbrk __errno_location __register_atfork __stack_chk_fail abort access clock_gettime close "
        "dl_iterate_phdr environ fgetxattr getauxval getcwd getenv getgid getpagesize getpid getppid getuid madvise "
        "malloc_trim mallopt memchr memcmp memcpy memmove memset nanosleep open64 pread64 pthread_cond_broadcast "
        "pthread_cond_wait pthread_mutex_lock pthread_mutex_unlock pthread_self pthread_setcancelstate read readlink "
        "shmat shmctl shmdt shmget snprintf strcat strchr strcspn strlen strncat strncmp strspn strstr syscall ";
    std::istringstream imports(runProgram({"nm", "--dynamic", "--undefined-only", FRAGSCOPE_HOOK}).out);
    int count = 0;
    for (std::string type, name; imports >> type >> name; ++count) {
        EXPECT_TRUE(type == "w" || known.find(' ' + name + ' ') != std::string::npos) << name;
    }
    EXPECT_GT(count, 20);
}

} // namespace
} // namespace fragscope::test
