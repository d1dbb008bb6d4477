#pragma once

#include "engine/model/process.h"

#include <memory>

namespace fragscope::test {

struct Outcome {
    int status = 0;
    std::string out;
    std::string err;
};

/// A program with pipes to its standard streams. The destructor kills it if it is still running.
class ChildProcess {
public:
    explicit ChildProcess(const std::vector<std::string>& command);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    Pid pid() const;
    void write(std::string_view text);
    /// Throws at the end of the output.
    std::string readLine();
    /// Closes its input, and collects the rest of its output and its exit status.
    Outcome finish();
    /// Does not reap the child, so its pid cannot be reused.
    void kill() const;

private:
    struct Handles;
    std::unique_ptr<Handles> handles_;
};

inline Outcome runProgram(const std::vector<std::string>& command, std::string_view input = {}) {
    ChildProcess child(command);
    child.write(input);
    return child.finish();
}

bool isWine();

/// The path of one of the product's programs.
inline std::string productPath(const std::string& name) {
    return FRAGSCOPE_PRODUCT_DIR "/" + name + FRAGSCOPE_PROGRAM_SUFFIX;
}

} // namespace fragscope::test
