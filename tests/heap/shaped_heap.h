#pragma once

#include "engine/heap/leak_check.h"
#include "engine/model/heap.h"
#include "tests/support/child_process.h"

#include <gtest/gtest.h>

namespace fragscope::test {

/// A real child that shapes its heap on request. tests/targets/heap_shapes.cpp has the commands.
class ShapedHeap : public ChildProcess {
public:
    /// What the last command returned, and what glibc itself then said.
    struct Answer {
        Address result = 0;
        Bytes inUse = 0;
        Bytes free = 0;
        Bytes direct = 0;
    };

    /// `before` are words to put before the program, such as "env" and a setting.
    explicit ShapedHeap(const std::string& program = "heap-shapes64", std::vector<std::string> before = {});

    Answer ask(std::string_view command);
};

/// The builds of heap_shapes.cpp to test: those in the folder that FRAGSCOPE_HEAP_TARGETS names, or else our own.
std::vector<std::string> shapePrograms();

/// A suite whose tests run for each of shapePrograms().
using ForEachProgram = testing::TestWithParam<std::string>;
std::string nameOfProgram(const testing::TestParamInfo<std::string>& info);

CapturePtr withHeapOf(Pid pid, LeakCheck leaks = LeakCheck::No);
Heap heapOf(Pid pid, LeakCheck leaks = LeakCheck::No);

/// The kind with this name, or one with no blocks.
BlockKind kindNamed(const Heap& heap, std::string_view name);

/// As the kernel counts it, exactly.
Bytes anonymousBytesOf(Pid pid);

testing::AssertionResult isWithin(double share, Bytes value, Bytes expected);

} // namespace fragscope::test
