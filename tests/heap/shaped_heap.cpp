#include "tests/heap/shaped_heap.h"

#include "engine/os/linux/proc_dir.h"
#include "engine/source/source.h"
#include "tests/support/captures.h"
#include "tests/support/target.h"

#include <filesystem>
#include <sstream>

namespace fragscope::test {
namespace {

std::vector<std::string> commandFor(const std::string& program, std::vector<std::string> before) {
    before.push_back(std::filesystem::path(FRAGSCOPE_TARGET_DIR) / program);
    return before;
}

} // namespace

ShapedHeap::ShapedHeap(const std::string& program, std::vector<std::string> before)
    : ChildProcess(commandFor(program, std::move(before))) {
    ask("scatter 1 10 10 1");
}

ShapedHeap::Answer ShapedHeap::ask(std::string_view command) {
    write(std::string(command) + '\n');
    Answer answer;
    std::istringstream(readLine()) >> answer.result >> answer.inUse >> answer.free >> answer.direct;
    return answer;
}

std::vector<std::string> shapePrograms() {
    std::vector<std::string> programs;
    if (const char* const folder = std::getenv("FRAGSCOPE_HEAP_TARGETS")) {
        for (const auto& entry : std::filesystem::directory_iterator(folder)) {
            programs.push_back(entry.path());
        }
        std::ranges::sort(programs);
        return programs;
    }
    for (const int bits : targetWidths()) {
        programs.push_back(fmt::format("heap-shapes{}", bits));
        if (std::filesystem::exists(fmt::format("{}/{}-static", FRAGSCOPE_TARGET_DIR, programs.back()))) {
            programs.push_back(programs.back() + "-static");
        }
    }
    return programs;
}

std::string nameOfProgram(const testing::TestParamInfo<std::string>& info) {
    std::string name = std::filesystem::path(info.param).filename();
    std::ranges::replace_if(name, [](char c) { return c == '-' || c == '.'; }, '_');
    return name;
}

CapturePtr withHeapOf(Pid pid, LeakCheck leaks) {
    Progress progress;
    return valueOf(captureProcess(*thisMachine(), {.pid = pid, .detail = Detail::Heap, .leaks = leaks}, progress));
}

Heap heapOf(Pid pid, LeakCheck leaks) {
    const HeapPtr heap = withHeapOf(pid, leaks)->heap();
    return heap ? *heap : throw std::runtime_error("the capture has no heap");
}

BlockKind kindNamed(const Heap& heap, std::string_view name) {
    const auto found = std::ranges::find_if(heap.kinds, [&](const BlockKind& kind) { return nameOf(kind) == name; });
    return found == heap.kinds.end() ? BlockKind() : *found;
}

Bytes anonymousBytesOf(Pid pid) {
    const std::string text = ProcDir::root().value().read(fmt::format("{}/smaps_rollup", pid)).value();
    return kibibytesAfter(text, "Anonymous:").value_or(0);
}

testing::AssertionResult isWithin(double share, Bytes value, Bytes expected) {
    const auto distance = static_cast<double>(std::max(value, expected) - std::min(value, expected));
    return (distance <= share * static_cast<double>(expected) ? testing::AssertionSuccess()
                                                              : testing::AssertionFailure())
           << value << " against " << expected;
}

} // namespace fragscope::test
