#include "engine/os/files.h"
#include "engine/os/windows/system.h"
#include "tests/support/child_process.h"

#include <future>
#include <stdexcept>

namespace fragscope::test {
namespace {

struct Pipe {
    Handle reading;
    Handle writing;

    Pipe() {
        std::array<HANDLE, 2> ends{};
        ::CreatePipe(&ends.front(), &ends.back(), nullptr, 1 << 20);
        reading.reset(ends.front());
        writing.reset(ends.back());
    }
};

HANDLE inheritable(const Handle& handle) {
    ::SetHandleInformation(handle.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return handle.get();
}

std::string readAll(HANDLE pipe) {
    std::string text;
    std::array<char, 65536> buffer{};
    for (DWORD count = 0; ::ReadFile(pipe, buffer.data(), static_cast<DWORD>(buffer.size()), &count, nullptr) != 0;) {
        text.append(buffer.data(), count);
    }
    return text;
}

} // namespace

struct ChildProcess::Handles {
    Handle process;
    Pid pid = 0;
    Pipe input;
    Pipe output;
    Pipe errors;
};

// No test's argument holds a double quote or ends in a backslash.
ChildProcess::ChildProcess(const std::vector<std::string>& command) : handles_(std::make_unique<Handles>()) {
    Handles& h = *handles_;
    std::wstring line;
    for (const std::string& word : command) {
        line += L'"' + pathFromUtf8(word).wstring() + L"\" ";
    }
    STARTUPINFOW startup{.cb = sizeof(startup),
                         .dwFlags = STARTF_USESTDHANDLES,
                         .hStdInput = inheritable(h.input.reading),
                         .hStdOutput = inheritable(h.output.writing),
                         .hStdError = inheritable(h.errors.writing)};
    PROCESS_INFORMATION started{};
    if (::CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, DETACHED_PROCESS, nullptr, nullptr, &startup,
                         &started) == 0) {
        throw std::runtime_error("cannot start " + command.front());
    }
    ::CloseHandle(started.hThread);
    h.process.reset(started.hProcess);
    h.pid = started.dwProcessId;
    h.input.reading.reset();
    h.output.writing.reset();
    h.errors.writing.reset();
}

ChildProcess::~ChildProcess() {
    kill();
}

Pid ChildProcess::pid() const {
    return handles_->pid;
}

void ChildProcess::write(std::string_view text) {
    if (DWORD count = 0; !text.empty()) {
        ::WriteFile(handles_->input.writing.get(), text.data(), static_cast<DWORD>(text.size()), &count, nullptr);
    }
}

std::string ChildProcess::readLine() {
    std::string line;
    DWORD count = 0;
    for (char c = 0; ::ReadFile(handles_->output.reading.get(), &c, 1, &count, nullptr) != 0; line += c) {
        if (c == '\n') {
            return line;
        }
    }
    throw std::runtime_error("the child ended early: " + finish().err);
}

Outcome ChildProcess::finish() {
    handles_->input.writing.reset();
    auto errors = std::async(std::launch::async, readAll, handles_->errors.reading.get());
    Outcome outcome{.out = readAll(handles_->output.reading.get()), .err = errors.get()};
    DWORD status = 0;
    ::WaitForSingleObject(handles_->process.get(), INFINITE);
    ::GetExitCodeProcess(handles_->process.get(), &status);
    outcome.status = static_cast<int>(status);
    return outcome;
}

void ChildProcess::kill() const {
    ::TerminateProcess(handles_->process.get(), 1);
    ::WaitForSingleObject(handles_->process.get(), INFINITE);
}

bool isWine() {
    return ::GetProcAddress(::GetModuleHandleW(L"ntdll"), "wine_get_version") != nullptr;
}

} // namespace fragscope::test
