#include "engine/os/program.h"

#include "engine/os/files.h"

#include <windows.h>
// This header must come after windows.h, which it needs.
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

#include <cstdio>
#include <cstdlib>
#include <span>

namespace fragscope {

namespace {

UINT shellsCodePage = 0;

void restoreCodePage() {
    ::SetConsoleOutputCP(shellsCodePage);
}

BOOL WINAPI onConsoleEvent(DWORD event) {
    const bool isFirst = !interruption().cancelled();
    interruption().cancel();
    // When the console closes, Windows ends the program as soon as this returns.
    if (event == CTRL_CLOSE_EVENT) {
        ::Sleep(INFINITE);
    }
    return isFirst ? TRUE : FALSE;
}

BOOL WINAPI ignoreKeys(DWORD event) {
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT ? TRUE : FALSE;
}

} // namespace

std::vector<std::string> startProgram(int /*argc*/, char** /*argv*/) {
    // The GUI program has no console of its own, so it prints to the console that started it.
    if (_fileno(stdout) < 0 && ::AttachConsole(ATTACH_PARENT_PROCESS) != 0) {
        std::freopen("CONOUT$", "w", stdout);
        std::freopen("CONOUT$", "w", stderr);
    }
    for (std::FILE* const stream : {stdin, stdout, stderr}) {
        _setmode(_fileno(stream), _O_BINARY);
    }
    shellsCodePage = ::GetConsoleOutputCP();
    ::SetConsoleOutputCP(CP_UTF8);
    std::atexit(restoreCodePage);

    // argv is in the ANSI code page, which cannot hold every name.
    int count = 0;
    wchar_t** const words = ::CommandLineToArgvW(::GetCommandLineW(), &count);
    std::vector<std::string> arguments;
    for (const wchar_t* const word : std::span(words, count).subspan(1)) {
        arguments.push_back(toUtf8(word));
    }
    ::LocalFree(static_cast<void*>(words));
    return arguments;
}

void catchInterruptions(Keyboard keyboard) {
    ::SetConsoleCtrlHandler(onConsoleEvent, TRUE);
    // Windows calls the most recently added handler first.
    if (keyboard == Keyboard::IsTheChilds) {
        ::SetConsoleCtrlHandler(ignoreKeys, TRUE);
    }
}

bool errorsGoToTerminal() {
    DWORD mode = 0;
    return ::GetConsoleMode(::GetStdHandle(STD_ERROR_HANDLE), &mode) != 0;
}

void leaveConsole() {
    restoreCodePage();
    ::FreeConsole();
}

void lowerThreadPriority() {
    ::SetThreadPriority(::GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL);
}

std::filesystem::path ownProgram() {
    constexpr DWORD longestPath = 32768;
    std::vector<wchar_t> program(longestPath);
    ::GetModuleFileNameW(nullptr, program.data(), longestPath);
    return program.data();
}

bool canStartElevated() {
    return true;
}

bool startElevated(const std::string& argument) {
    const std::filesystem::path program = ownProgram();
    // The argument is a pid or a process name. Neither can contain a quote or end in a backslash, so quoting is simple.
    const std::wstring parameters = pathFromUtf8('"' + argument + '"').wstring();
    SHELLEXECUTEINFOW request{.cbSize = sizeof(request),
                              .fMask = SEE_MASK_NOASYNC,
                              .lpVerb = L"runas",
                              .lpFile = program.c_str(),
                              .lpParameters = parameters.c_str(),
                              .nShow = SW_SHOWNORMAL};
    return ::ShellExecuteExW(&request) != 0;
}

} // namespace fragscope
