// What the real tools write about a real child must agree with a scan of it.

#include "engine/analysis/usage/summary.h"
#include "engine/memory/linux/live_memory.h"
#include "tests/import/imports.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

template <typename Test>
std::vector<Range> spaceWhere(const Capture& capture, const Test& test) {
    std::vector<Range> ranges;
    for (const Region& region : capture.regions()) {
        if (test(region)) {
            ranges.push_back(region.range);
        }
    }
    const RangeSet joined(std::move(ranges));
    return {joined.ranges().begin(), joined.ranges().end()};
}

/// Without the files' headers, where a module's .bss ends is a guess.
std::vector<Address> moduleStarts(const Capture& capture) {
    std::vector<Address> starts;
    std::ranges::transform(capture.modules(), std::back_inserter(starts),
                           [](const Module& m) { return m.range.start; });
    return starts;
}

class LiveChild : public testing::TestWithParam<int> {
protected:
    LiveChild() {
        target.ask("touch {} {}", touched.start, 5 * page);
        target.map(64 * mebibyte, "---");
        target.loadLibrary();
    }

    static std::string outputOf(const std::vector<std::string>& command) {
        std::vector<std::string> onPath{"/usr/bin/env"};
        std::ranges::copy(command, std::back_inserter(onPath));
        const Outcome outcome = runProgram(onPath);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.out;
    }

    std::string gdb(const std::string& command) const {
        return outputOf({"gdb", "-nx", "-batch", "-readnever", "-p", pid, "-ex", command});
    }

    void expectAgreement(const Capture& listed) const {
        const CapturePtr live = target.scan();
        for (const State state : allOf<State>()) {
            const auto isInState = [state](const Region& region) { return region.state == state; };
            EXPECT_EQ(spaceWhere(listed, isInState), spaceWhere(*live, isInState)) << nameOf(state);
        }
        EXPECT_EQ(listed.process().bits, GetParam());
        EXPECT_EQ(summarize(listed).figures.largestUsable, summarize(*live).figures.largestUsable);
        EXPECT_EQ(listed.info().usage.mappingCount, live->info().usage.mappingCount);
    }

    Target target{GetParam()};
    std::string pid = std::to_string(target.pid());
    Range touched = target.map(mebibyte);
};

TEST_P(LiveChild, MapsAndSmapsOpenInPlace) {
    for (const char* const file : {"/maps", "/smaps"}) {
        const CapturePtr capture = chosenOf("/proc/" + pid + file);
        expectAgreement(*capture);
        EXPECT_EQ(moduleStarts(*capture), moduleStarts(*target.scan()));
    }
}

TEST_P(LiveChild, PmapInEveryForm) {
    for (const std::string form : {"--", "-d", "-q", "-x", "-xp", "-X", "-Xq", "-XX", "-XXq"}) {
        SCOPED_TRACE(form);
        const CapturePtr capture = imported(outputOf({"pmap", form, pid}));
        expectAgreement(*capture);
        const bool counts = form == "-x" || form == "-xp" || form == "-X" || form == "-XX";
        EXPECT_EQ(capture->counter(capture->regionAt(touched.start), Counter::Resident),
                  counts ? std::optional(5 * page) : std::nullopt);
        EXPECT_THAT(moduleStarts(*target.scan()), testing::IsSupersetOf(moduleStarts(*capture)));
        EXPECT_GE(capture->modules().size(), 4);
    }
}

TEST_P(LiveChild, PmapThroughAPipe) {
    const std::string out =
        outputOf({"bash", "-c", R"("$0" summary <(pmap "$1") --json)", productPath("fragscope-cli"), pid});
    EXPECT_THAT(out, testing::HasSubstr(fmt::format(R"("used_bytes": {},)", summarize(*target.scan()).figures.used)));
}

TEST_P(LiveChild, GdbMappings) {
    expectAgreement(*imported(gdb("info proc mappings")));
}

TEST_P(LiveChild, CoreFromGdb) {
    // gdb hides the guard that identifies a stack, so a stack is found only if the thread's own pointer is saved.
    if (GetParam() == 64) {
        target.ask("thread {}", page);
    }
    const Scratch scratch;
    gdb("gcore " + scratch.path("core"));
    Progress progress;
    const CapturePtr core = chosenOf(scratch.path("core"));
    const CapturePtr live = target.scan();
    const auto isDumped = [&](const Region& r) { return r.isUsed() && !live->text(r.owner).starts_with("[vvar"); };
    EXPECT_EQ(spaceWhere(*core, std::mem_fn(&Region::isUsed)), spaceWhere(*live, isDumped));
    EXPECT_EQ(moduleStarts(*core), moduleStarts(*live));
    const auto isStack = [](const Region& region) { return region.role == Role::Stack; };
    EXPECT_EQ(spaceWhere(*core, isStack), spaceWhere(*live, isStack));
    EXPECT_EQ(core->process().pid, target.pid());
    EXPECT_EQ(core->limits().ceiling, live->limits().ceiling);
    EXPECT_THAT(warningText(*core), testing::HasSubstr("gdb wrote this core"));

    EXPECT_EQ(core->process().program, live->process().program);
    const std::string file = readFile(scratch.path("core"));
    const Imported dump = valueOf(importFile("core", ByteSource::viewing(file), {}, progress));
    const LiveMemory running =
        LiveMemory::open(ProcDir::root().value().folder(std::to_string(target.pid())).value()).value();
    const auto heap = std::ranges::find(live->regions(), Role::Heap, &Region::role);
    EXPECT_EQ(dump.memory->readWhilePresent(heap->range).size(), heap->range.size());
    EXPECT_TRUE(dump.memory->readWhilePresent(heap->range) == running.readWhilePresent(heap->range));
}

INSTANTIATE_TEST_SUITE_P(Widths, LiveChild, testing::ValuesIn(targetWidths()));

} // namespace
} // namespace fragscope::test
