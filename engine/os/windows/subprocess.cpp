#include "engine/os/subprocess.h"

#include "engine/os/file_system.h"
#include "engine/os/files.h"
#include "engine/os/windows/system.h"

#include <fmt/format.h>

#include <map>
#include <system_error>

namespace fragscope {
namespace {

constexpr DWORD pollMilliseconds = 5;
constexpr DWORD pipeSize = 1 << 20;

struct Pipe {
    Handle reading;
    Handle writing;

    Pipe() {
        std::array<HANDLE, 2> ends{};
        ::CreatePipe(&ends.front(), &ends.back(), nullptr, pipeSize);
        reading.reset(ends.front());
        writing.reset(ends.back());
    }
};

HANDLE inheritable(const Handle& handle) {
    ::SetHandleInformation(handle.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return handle.get();
}

/// Quotes a word for CommandLineToArgvW. Backslashes are special only before a quote, and are doubled there.
std::string asArgument(std::string_view word) {
    if (!word.empty() && word.find_first_of(" \t\"") == std::string_view::npos) {
        return std::string(word);
    }
    std::string text = "\"";
    std::size_t backslashes = 0;
    for (const char c : word) {
        text.append(c == '"' ? backslashes + 1 : 0, '\\') += c;
        backslashes = c == '\\' ? backslashes + 1 : 0;
    }
    return text.append(backslashes, '\\') + '"';
}

/// Our environment with these entries, in the sorted block that CreateProcess takes.
std::wstring environmentWith(const std::vector<std::string>& added) {
    const auto isBefore = [](const std::wstring& a, const std::wstring& b) {
        return ::CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, TRUE) == CSTR_LESS_THAN;
    };
    std::map<std::wstring, std::wstring, decltype(isBefore)> entries;
    // The name of a drive's current folder starts with "=".
    const auto put = [&](const std::wstring& entry) { entries[entry.substr(0, entry.find('=', 1))] = entry; };
    wchar_t* const own = ::GetEnvironmentStringsW();
    for (const wchar_t* entry = own; *entry != 0; entry += std::wcslen(entry) + 1) {
        put(entry);
    }
    ::FreeEnvironmentStringsW(own);
    std::ranges::for_each(added, [&](const std::string& entry) { put(pathFromUtf8(entry).wstring()); });
    std::wstring block;
    for (const auto& [name, entry] : entries) {
        block.append(entry).push_back(0);
    }
    return block;
}

/// The bytes that are waiting in the pipe, which may be none. Returns nullopt at the end of the stream.
std::optional<std::string> takeFrom(const Handle& pipe) {
    DWORD waiting = 0;
    if (::PeekNamedPipe(pipe.get(), nullptr, 0, nullptr, &waiting, nullptr) == 0) {
        return std::nullopt;
    }
    std::string bytes(waiting, '\0');
    if (waiting > 0) {
        ::ReadFile(pipe.get(), bytes.data(), waiting, &waiting, nullptr);
    }
    bytes.resize(waiting);
    return bytes;
}

class WindowsSubprocess : public Subprocess {
public:
    WindowsSubprocess(Handle process, Handle input, Handle output, Handle errors)
        : process_(std::move(process)), input_(std::move(input)), output_(std::move(output)),
          errors_(std::move(errors)) {}

    ~WindowsSubprocess() override {
        if (!isLetGo_) {
            ::TerminateProcess(process_.get(), 1);
        }
    }

    Pid pid() const override { return ::GetProcessId(process_.get()); }

    std::optional<int> exitStatus() override {
        DWORD code = 0;
        const bool hasEnded = ::WaitForSingleObject(process_.get(), 0) == WAIT_OBJECT_0 &&
                              ::GetExitCodeProcess(process_.get(), &code) != 0;
        return hasEnded ? std::optional(static_cast<int>(code)) : std::nullopt;
    }

    void letGo() override { isLetGo_ = true; }

    bool write(std::string_view bytes) override {
        DWORD written = 0;
        return ::WriteFile(input_.get(), bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr) != 0;
    }

    std::string read(const Progress& progress) override {
        // Drains standard error while waiting. Otherwise a child that writes a lot there would block.
        for (; !progress.cancelled(); errors()) {
            if (const auto bytes = takeFrom(output_); !bytes || !bytes->empty()) {
                return bytes.value_or("");
            }
            ::Sleep(pollMilliseconds);
        }
        return {};
    }

    std::string errors() override {
        errorText_ += takeFrom(errors_).value_or("");
        return errorText_.erase(0, errorText_.size() - std::min(errorText_.size(), longestErrorText));
    }

private:
    Handle process_;
    Handle input_;
    Handle output_;
    Handle errors_;
    std::string errorText_;
    bool isLetGo_ = false;
};

} // namespace

Result<std::unique_ptr<Subprocess>> Subprocess::start(const std::vector<std::string>& command, const Options& options) {
    std::string words;
    for (const std::string& word : command) {
        words += (words.empty() ? "" : " ") + asArgument(word);
    }
    std::wstring line = pathFromUtf8(words).wstring();
    const bool piped = options.streams == Streams::Piped;
    Pipe input;
    Pipe output;
    Pipe errors;
    STARTUPINFOW startup{.cb = sizeof(startup),
                         .dwFlags = STARTF_USESTDHANDLES,
                         .hStdInput = piped ? inheritable(input.reading) : ::GetStdHandle(STD_INPUT_HANDLE),
                         .hStdOutput = piped ? inheritable(output.writing) : ::GetStdHandle(STD_OUTPUT_HANDLE),
                         .hStdError = piped ? inheritable(errors.writing) : ::GetStdHandle(STD_ERROR_HANDLE)};
    if (options.streams == Streams::Aside) {
        input.writing.reset();
        startup.hStdInput = inheritable(input.reading);
        startup.hStdOutput = startup.hStdError;
    }
    Handle outputFile;
    if (!options.outputFile.empty()) {
        outputFile.reset(::CreateFileW(pathFromUtf8(options.outputFile).c_str(), FILE_APPEND_DATA | SYNCHRONIZE,
                                       FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, OPEN_EXISTING,
                                       0, nullptr));
        startup.hStdOutput = startup.hStdError = inheritable(outputFile);
    }
    std::wstring environment = environmentWith(options.addedEnvironment);
    // The GUI program has no console to share with the child, and a new console window would flash up.
    const bool hasNoWindow = options.streams != Streams::Inherited && ::GetConsoleCP() == 0;
    const DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | (hasNoWindow ? CREATE_NO_WINDOW : 0);
    PROCESS_INFORMATION started{};
    const std::wstring folder = pathFromUtf8(options.folder).wstring();
    if (::CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, flags, environment.data(),
                         folder.empty() ? nullptr : folder.c_str(), &startup, &started) == 0) {
        const DWORD error = ::GetLastError();
        return fail(error == ERROR_FILE_NOT_FOUND ? Cause::NotFound : Cause::System,
                    fmt::format(R"(Cannot start "{}": {})", command.front(),
                                messageFor({static_cast<int>(error), std::system_category()})));
    }
    if (options.beforeStart) {
        options.beforeStart(started.dwProcessId, started.dwThreadId);
    }
    ::ResumeThread(started.hThread);
    ::CloseHandle(started.hThread);
    return std::make_unique<WindowsSubprocess>(Handle(started.hProcess), std::move(input.writing),
                                               std::move(output.reading), std::move(errors.reading));
}

} // namespace fragscope
