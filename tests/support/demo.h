#pragma once

#include "tests/support/child_process.h"

namespace fragscope::test {

/// A running fragscope-demo, before its first step. `suffix` picks the build: "", "32" or "32-small".
class DemoProcess : public ChildProcess {
public:
    DemoProcess(const std::string& suffix, std::vector<std::string> arguments)
        : ChildProcess(commandFor(suffix, std::move(arguments))) {
        const std::string ready = readLine();
        stepsLeft_ = std::stoi(ready.substr(ready.find('/') + 1));
    }

    /// Returns false if no step was left.
    bool step() {
        if (stepsLeft_ == 0) {
            return false;
        }
        --stepsLeft_;
        write("\n");
        said_ = readLine();
        return true;
    }
    void stepToTheEnd() {
        while (step()) {
        }
    }
    /// What the demo printed about the last step.
    const std::string& said() const { return said_; }

private:
    static std::vector<std::string> commandFor(const std::string& suffix, std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), productPath("fragscope-demo" + suffix));
        return arguments;
    }

    int stepsLeft_ = 0;
    std::string said_;
};

} // namespace fragscope::test
