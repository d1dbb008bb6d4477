#include "engine/os/program.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#ifdef FRAGSCOPE_STATIC
#include <nss.h>
#endif

namespace fragscope {

namespace {

void catchUnlessIgnored(int signal, const struct sigaction& action) {
    if (struct sigaction old{}; ::sigaction(signal, nullptr, &old) == 0 && old.sa_handler != SIG_IGN) {
        ::sigaction(signal, &action, nullptr);
    }
}

} // namespace

std::vector<std::string> startProgram(int argc, char** argv) {
    // A write past the file-size limit should fail and clean up, as on a full disk. This is an empty handler because a
    // child would inherit SIG_IGN.
    std::signal(SIGXFSZ, [](int) {});
    // If SIGCHLD is ignored, a child leaves no exit status.
    std::signal(SIGCHLD, SIG_DFL);
#ifdef FRAGSCOPE_STATIC
    // Any other source of user names would load a library built for another glibc.
    __nss_configure_lookup("passwd", "files");
#endif
    return {argv + (argc > 0 ? 1 : 0), argv + argc};
}

void catchInterruptions(Keyboard keyboard) {
    struct sigaction action{};
    // Survives a closed pipe: finishing the file matters more than the reader of the progress output.
    action.sa_handler = [](int) {};
    catchUnlessIgnored(SIGPIPE, action);
    action.sa_handler = [](int) { interruption().cancel(); };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    catchUnlessIgnored(SIGTERM, action);
    // Under nohup, SIGHUP must stay ignored.
    catchUnlessIgnored(SIGHUP, action);
    if (keyboard == Keyboard::IsOurs) {
        ::sigaction(SIGINT, &action, nullptr);
        return;
    }
    // Uses a handler, since the child would inherit an ignored signal. Signals from the terminal come from the kernel,
    // not as SI_USER, so they cancel nothing.
    action.sa_sigaction = [](int, siginfo_t* origin, void*) {
        if (origin->si_code == SI_USER) {
            interruption().cancel();
        }
    };
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    catchUnlessIgnored(SIGINT, action);
    catchUnlessIgnored(SIGQUIT, action);
}

bool errorsGoToTerminal() {
    return ::isatty(STDERR_FILENO) != 0;
}

// Does nothing on Linux, where the terminal is the user's own way to end a program.
void leaveConsole() {}

// On Linux each thread has its own nice value.
void lowerThreadPriority() {
    constexpr int step = 8;
    ::setpriority(PRIO_PROCESS, static_cast<id_t>(::syscall(SYS_gettid)),
                  ::getpriority(PRIO_PROCESS, ::getpid()) + step);
}

// A desktop program should not run as root, so the advice is to capture with sudo.
std::filesystem::path ownProgram() {
    std::error_code unknown;
    return std::filesystem::read_symlink("/proc/self/exe", unknown);
}

bool canStartElevated() {
    return false;
}

bool startElevated(const std::string& /*argument*/) {
    return false;
}

} // namespace fragscope
