#pragma once

#include "tests/support/child_process.h"
#include "tests/support/scratch.h"

namespace fragscope::test {

/// The program `name` of each runtime in the folder that FRAGSCOPE_RUNTIMES names whose own folder starts with
/// `prefix`. If that is not set, it is the one on the PATH.
std::vector<std::string> runtimePrograms(std::string_view prefix, const std::string& name);

/// Runs each line of its input.
class Python : public ChildProcess {
public:
    /// `command` ends in the interpreter.
    explicit Python(std::vector<std::string> command = {"python3"});

    /// Returns what the line printed, which must have no line break.
    std::string run(const std::string& line);
    std::string id() const { return std::to_string(pid()); }
};

/// A Python that has jemalloc as its malloc, and objects in its blocks, with `figure(name)` to ask it.
class PythonOnJemalloc : public Python {
public:
    PythonOnJemalloc();
};

/// A JVM that holds 60 MB of arrays and has been collected once. Each line of input opens that many Deflaters.
class Jvm {
public:
    /// `java` is a JDK's, with javac and jcmd beside it.
    Jvm(const std::string& java, const std::vector<std::string>& flags);

    Pid pid() const { return process_->pid(); }
    std::string id() const { return std::to_string(pid()); }
    std::string jcmd(const std::string& command) const;
    /// With 0, it ends them all.
    void openDeflaters(int count);

private:
    std::string folder_;
    Scratch scratch_;
    std::unique_ptr<ChildProcess> process_;
};

} // namespace fragscope::test
