#pragma once

#include "tests/support/cli.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

namespace fragscope::test {

/// A line of what a traced target printed.
struct Said {
    Address address = 0;
    Bytes size = 0;
    int line = 0;
};

/// The path of a program in tests/targets.
std::string targetPath(const std::string& name, const char* suffix = FRAGSCOPE_PROGRAM_SUFFIX);
/// The function's name as a trace of the targets shows it.
std::string asNamed(const std::string& function);
Address addressIn(const Json& text);
/// The row that holds the address, or an empty object.
Json rowAt(const Json& rows, Address address);
/// Expects `row` to match what the target printed, and its stack to start on that line of `function`.
void expectMadeBy(const Json& row, const Said& said, const std::string& function);

/// A command that has run under "fragscope-cli trace".
class TracedRun {
public:
    TracedRun(const Words& options, const Words& command, std::string_view input = {});

    const Outcome& outcome() const { return outcome_; }
    const std::string& file() const { return file_; }
    /// Throws unless the target printed a line with this name.
    Said said(std::string_view name) const { return allSaid(name).at(0); }
    std::vector<Said> allSaid(std::string_view name) const;

    Json events() const { return json({"events", file_}); }
    Json blocks() const { return json({"heap", file_, "--blocks"}).at("blocks"); }

private:
    Scratch scratch_;
    std::string file_ = scratch_.path("trace.fragscope");
    Outcome outcome_;
};

/// For tests that run with both 32-bit and 64-bit targets.
class AtEachWidth : public testing::TestWithParam<int> {
protected:
    static std::string target() { return targetPath("traced" + std::to_string(GetParam())); }
    /// 32-bit Windows unwinds by frame pointers, and MinGW's operator new keeps none.
    static bool seesTheCallerOfNew() { return GetParam() == 64 || std::string_view(FRAGSCOPE_PROGRAM_SUFFIX).empty(); }
};

} // namespace fragscope::test
