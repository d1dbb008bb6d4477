#include "engine/os/subprocess.h"

#include "engine/os/linux/environment.h"
#include "engine/os/linux/file_descriptor.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bitset>
#include <csignal>
#include <system_error>

namespace fragscope {
namespace {

constexpr int pollMilliseconds = 50;
/// How long the child has to exit after SIGTERM, before it is killed.
constexpr int graceMilliseconds = 2000;

/// Uses sockets rather than pipes, because a write to a socket can suppress SIGPIPE.
struct Channel {
    FileDescriptor ours{-1};
    FileDescriptor theirs{-1};

    bool open() {
        std::array<int, 2> ends{-1, -1};
        const bool opened = ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
        ours = FileDescriptor(ends[0]);
        theirs = FileDescriptor(ends[1]);
        return opened;
    }
};

class LinuxSubprocess : public Subprocess {
public:
    LinuxSubprocess(pid_t pid, FileDescriptor data, FileDescriptor errors)
        : pid_(pid), data_(std::move(data)), errors_(std::move(errors)) {}

    ~LinuxSubprocess() override {
        data_ = FileDescriptor(-1);
        if (status_ || isLetGo_) {
            return;
        }
        ::kill(pid_, SIGTERM);
        for (int waited = 0; ::waitpid(pid_, nullptr, WNOHANG) == 0; ++waited) {
            if (waited == graceMilliseconds) {
                ::kill(pid_, SIGKILL);
            }
            ::poll(nullptr, 0, 1);
        }
    }

    Pid pid() const override { return static_cast<Pid>(pid_); }

    std::optional<int> exitStatus() override {
        constexpr int signalled = 128;
        // waitpid fails if SIGCHLD is ignored, because the child is then reaped automatically.
        if (int status = 0; !status_ && ::waitpid(pid_, &status, WNOHANG) != 0) {
            status_ = WIFSIGNALED(status) ? signalled + WTERMSIG(status) : WEXITSTATUS(status);
        }
        return status_;
    }

    void letGo() override { isLetGo_ = true; }

    bool write(std::string_view bytes) override {
        return TEMP_FAILURE_RETRY(::send(data_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL)) == std::ssize(bytes);
    }

    std::string read(const Progress& progress) override {
        // Drains standard error while waiting. Otherwise a child that writes a lot there would block.
        for (pollfd wanted{data_.get(), POLLIN}; ::poll(&wanted, 1, pollMilliseconds) <= 0; errors()) {
            if (progress.cancelled()) {
                return {};
            }
        }
        return takeFrom(data_);
    }

    std::string errors() override {
        errorText_ += takeFrom(errors_);
        return errorText_.erase(0, errorText_.size() - std::min(errorText_.size(), longestErrorText));
    }

private:
    static std::string takeFrom(const FileDescriptor& channel) {
        std::string bytes(64 * kibibyte, '\0');
        bytes.resize(static_cast<std::size_t>(
            std::max<ssize_t>(::recv(channel.get(), bytes.data(), bytes.size(), MSG_DONTWAIT), 0)));
        return bytes;
    }

    pid_t pid_;
    std::optional<int> status_;
    bool isLetGo_ = false;
    FileDescriptor data_;
    FileDescriptor errors_;
    std::string errorText_;
};

/// The signal mask and ignored signals that a program inherits. It uses raw system calls, because glibc's wrappers
/// refuse the two signals that glibc reserves.
class SignalState {
public:
    using Mask = std::array<std::uint8_t, NSIG / 8>;

    SignalState() {
        ::syscall(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &mask_, sizeof(Mask));
        for (int signal = 1; signal < NSIG; ++signal) {
            Action action;
            ::syscall(SYS_rt_sigaction, signal, nullptr, &action, sizeof(Mask));
            isIgnored_[signal] = action.handler == SIG_IGN;
        }
    }

    void restore() const {
        for (int signal = 1; signal < NSIG; ++signal) {
            const Action action{isIgnored_[signal] ? SIG_IGN : SIG_DFL};
            ::syscall(SYS_rt_sigaction, signal, &action, nullptr, sizeof(Mask));
        }
        exchangeMask(mask_);
    }

    static Mask exchangeMask(const Mask& wanted) {
        Mask old{};
        ::syscall(SYS_rt_sigprocmask, SIG_SETMASK, &wanted, &old, sizeof(Mask));
        return old;
    }

private:
    /// The kernel's sigaction structure, with room for its flags and mask.
    struct Action {
        void (*handler)(int) = SIG_DFL;
        std::array<std::uint64_t, 4> rest{};
    };

    Mask mask_{};
    std::bitset<NSIG> isIgnored_;
};

/// The signal state from before fragscope, Qt and glibc changed it for their own needs.
const SignalState signalsAtStart; // NOLINT(bugprone-throwing-static-initialization): it throws nothing

/// The files that a name may stand for, in the order of the PATH.
std::vector<std::string> candidatesFor(const std::string& name) {
    if (name.empty() || name.find('/') != std::string::npos) {
        return {name};
    }
    const char* const given = std::getenv("PATH");
    const std::string path = given ? given : "/bin:/usr/bin";
    std::vector<std::string> files;
    for (std::size_t start = 0, end = 0; start <= path.size(); start = end + 1) {
        end = std::min(path.find(':', start), path.size());
        files.push_back(end == start ? name : fmt::format("{}/{}", path.substr(start, end - start), name));
    }
    return files;
}

/// Everything that the child needs, prepared in advance because the child must not allocate.
struct Program {
    std::vector<std::string> files;
    std::vector<char*> arguments;
    char* const* environment;
    std::string folder;
    /// The descriptor for each of the child's standard streams, or -1 to leave that stream unchanged.
    std::array<int, 3> streams{-1, -1, -1};

    /// Executes the program. It returns only on failure, with the errno.
    int become() const {
        for (int stream = 0; stream < std::ssize(streams); ++stream) {
            const int source = streams[stream];
            if (source >= 0 && (source == stream ? ::fcntl(stream, F_SETFD, 0) : ::dup2(source, stream)) < 0) {
                return errno;
            }
        }
        if (!folder.empty() && ::chdir(folder.c_str()) != 0) {
            return errno;
        }
        signalsAtStart.restore();
        bool wasDenied = false;
        for (const std::string& file : files) {
            ::execve(file.c_str(), arguments.data(), environment);
            wasDenied = wasDenied || errno == EACCES;
            if (errno != EACCES && errno != ENOENT && errno != ENOTDIR && errno != ESTALE && errno != ENODEV) {
                return errno;
            }
        }
        return wasDenied ? EACCES : errno;
    }
};

[[noreturn]] void runInChild(const Program& program, int report) {
    const int error = program.become();
    ::send(report, &error, sizeof(error), MSG_NOSIGNAL);
    ::_exit(127);
}

// Uses vfork. posix_spawn leaves two signals ignored, and cannot make the child ignore a signal that fragscope needs.
// fork may be refused the memory to copy a large program.
OrErrno<pid_t> spawn(const Program& program) {
    Channel report;
    if (!report.open()) {
        return tl::unexpected(errno);
    }
    // Blocks all signals, because our handlers must not run in the child, which shares our memory.
    SignalState::Mask all;
    all.fill(UINT8_MAX);
    const SignalState::Mask mask = SignalState::exchangeMask(all);
    const pid_t pid = ::vfork(); // NOLINT(bugprone-unsafe-functions)
    if (pid == 0) {
        runInChild(program, report.theirs.get());
    }
    int error = pid < 0 ? errno : 0;
    SignalState::exchangeMask(mask);
    report.theirs = FileDescriptor(-1);
    if (TEMP_FAILURE_RETRY(::recv(report.ours.get(), &error, sizeof(error), 0)) > 0) {
        TEMP_FAILURE_RETRY(::waitpid(pid, nullptr, 0));
    }
    return error == 0 ? OrErrno<pid_t>(pid) : tl::unexpected(error);
}

} // namespace

Result<std::unique_ptr<Subprocess>> Subprocess::start(const std::vector<std::string>& command, const Options& options) {
    const Streams streams = options.streams;
    const auto refuse = [&](int error) {
        return fail(error == ENOENT ? Cause::NotFound : Cause::System,
                    fmt::format(R"(Cannot start "{}": {}.)", command.front(), std::generic_category().message(error)));
    };
    Channel data;
    Channel errors;
    if (streams == Streams::Piped && !(data.open() && errors.open())) {
        return refuse(errno);
    }
    const FileDescriptor nothing(streams == Streams::Aside ? ::open("/dev/null", O_RDONLY | O_CLOEXEC) : -1);
    if (streams == Streams::Aside && nothing.get() < 0) {
        return refuse(errno);
    }
    const FileDescriptor output(
        options.outputFile.empty() ? -1 : ::open(options.outputFile.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!options.outputFile.empty() && output.get() < 0) {
        return refuse(errno);
    }
    std::vector<std::string> words = command;
    const std::vector<char*> inherited = environmentForChildren();
    Program program{candidatesFor(command.front()), std::vector<char*>(words.size() + 1),
                    options.environment ? options.environment : inherited.data(), options.folder};
    std::ranges::transform(words, program.arguments.begin(), [](std::string& word) { return word.data(); });
    if (streams == Streams::Piped) {
        program.streams = {data.theirs.get(), data.theirs.get(), errors.theirs.get()};
    } else if (streams == Streams::Aside) {
        program.streams = {nothing.get(), STDERR_FILENO, -1};
    } else {
        program.streams = {-1, output.get(), output.get()};
    }
    const OrErrno<pid_t> pid = spawn(program);
    if (!pid) {
        return refuse(pid.error());
    }
    return std::make_unique<LinuxSubprocess>(*pid, std::move(data.ours), std::move(errors.ours));
}

} // namespace fragscope
