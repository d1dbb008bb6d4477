#include "tests/support/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <stdexcept>

namespace fragscope::test {
namespace {

std::string readAll(int descriptor) {
    std::string text;
    std::array<char, 65536> buffer{};
    for (ssize_t count = 0; (count = ::read(descriptor, buffer.data(), buffer.size())) > 0;) {
        text.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return text;
}

/// `word` is a program's name, or a setting such as LD_PRELOAD=libjemalloc.so.2.
bool isInstalled(std::string word) {
    std::string script = word.find('=') == std::string::npos ? R"(command -v "$0" >/dev/null)"
                                                             : R"sh(test -z "$(env "$0" true 2>&1)")sh";
    std::string shell = "/bin/sh";
    std::string option = "-c";
    const std::array<char*, 5> arguments{shell.data(), option.data(), script.data(), word.data()};
    pid_t pid = 0;
    int status = 0;
    return ::posix_spawn(&pid, shell.c_str(), nullptr, nullptr, arguments.data(), environ) == 0 &&
           ::waitpid(pid, &status, 0) == pid && status == 0;
}

/// Where ./dev could not install every program that the tests look into, a test that needs a missing one is skipped.
void skipUnlessInstalled(const std::vector<std::string>& command) {
    if (std::getenv("FRAGSCOPE_TESTS_MAY_SKIP") == nullptr) {
        return;
    }
    for (const std::string& word : command) {
        if (!word.starts_with('/') && !word.starts_with('-') && !isInstalled(word)) {
            // ctest looks for this mark, whatever the test's result.
            std::cout << "[  SKIPPED ] " << word << " is not installed\n" << std::flush;
            throw std::runtime_error(word + " is not installed");
        }
        if (word != "env" && word.find('=') == std::string::npos) {
            return;
        }
    }
}

/// Starts a program with these standard streams, and returns its pid or -1. Ubuntu's Yama lets only an ancestor read a
/// process, so the program first allows that to the test's other children. posix_spawn cannot make that call.
pid_t startReadable(char* const* arguments, std::array<int, 3> streams) {
    const pid_t test = ::getpid();
    volatile bool hasFailed = false;
    // NOLINTBEGIN(*.vfork,*.Vfork,bugprone-unsafe-functions): only system calls follow
    const pid_t pid = ::vfork();
    if (pid == 0) {
        ::dup2(streams[0], STDIN_FILENO);
        ::dup2(streams[1], STDOUT_FILENO);
        ::dup2(streams[2], STDERR_FILENO);
        ::prctl(PR_SET_PTRACER, static_cast<unsigned long>(test));
        ::execvp(arguments[0], arguments);
        hasFailed = true;
        ::_exit(127);
    }
    // NOLINTEND(*.vfork,*.Vfork,bugprone-unsafe-functions)
    if (hasFailed) {
        ::waitpid(pid, nullptr, 0);
    }
    return hasFailed ? -1 : pid;
}

} // namespace

struct ChildProcess::Handles {
    pid_t pid = 0;
    bool reaped = false;
    std::array<int, 2> input{};
    std::array<int, 2> output{};
    /// A file in memory, so that the child never waits for it to be read.
    int errors = ::memfd_create("errors", MFD_CLOEXEC);
};

ChildProcess::ChildProcess(const std::vector<std::string>& command) : handles_(std::make_unique<Handles>()) {
    skipUnlessInstalled(command);
    std::signal(SIGPIPE, SIG_IGN);
    Handles& h = *handles_;
    if (::pipe2(h.input.data(), O_CLOEXEC) != 0 || ::pipe2(h.output.data(), O_CLOEXEC) != 0) {
        throw std::runtime_error("cannot make pipes");
    }
    std::vector<std::string> words = command;
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    h.pid = startReadable(arguments.data(), {h.input[0], h.output[1], h.errors});
    ::close(h.input[0]);
    ::close(h.output[1]);
    if (h.pid < 0) {
        throw std::runtime_error("cannot start " + command.front());
    }
}

ChildProcess::~ChildProcess() {
    if (!handles_->reaped) {
        kill();
        ::close(handles_->input[1]);
        ::waitpid(handles_->pid, nullptr, 0);
    }
    ::close(handles_->output[0]);
    ::close(handles_->errors);
}

Pid ChildProcess::pid() const {
    return static_cast<Pid>(handles_->pid);
}

void ChildProcess::write(std::string_view text) {
    while (!text.empty()) {
        const ssize_t count = ::write(handles_->input[1], text.data(), text.size());
        // A child may refuse its input half way.
        text.remove_prefix(count < 0 ? text.size() : static_cast<std::size_t>(count));
    }
}

std::string ChildProcess::readLine() {
    std::string line;
    for (char c = 0; ::read(handles_->output[0], &c, 1) == 1; line += c) {
        if (c == '\n') {
            return line;
        }
    }
    throw std::runtime_error("the child ended early: " + finish().err);
}

Outcome ChildProcess::finish() {
    ::close(handles_->input[1]);
    Outcome outcome{.out = readAll(handles_->output[0])};
    int status = 0;
    ::waitpid(handles_->pid, &status, 0);
    handles_->reaped = true;
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    ::lseek(handles_->errors, 0, SEEK_SET);
    outcome.err = readAll(handles_->errors);
    return outcome;
}

void ChildProcess::kill() const {
    if (!handles_->reaped) {
        ::kill(handles_->pid, SIGKILL);
        siginfo_t info{};
        ::waitid(P_PID, static_cast<id_t>(handles_->pid), &info, WEXITED | WNOWAIT);
    }
}

bool isWine() {
    return false;
}

} // namespace fragscope::test
