#include "engine/monitor/subprocess.h"
#include "engine/scan/linux/file_descriptor.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace fragscope {
namespace {

constexpr int pollMilliseconds = 50;
/// How long it gets to end by itself when asked.
constexpr int graceMilliseconds = 2000;

/// Sockets and not pipes, as writing to one can be kept from raising SIGPIPE.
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
        // It fails where SIGCHLD is ignored, as the child is then reaped unasked.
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
        // Standard error is drained meanwhile, or a talkative program would block on it.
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
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    if (streams == Streams::Piped) {
        ::posix_spawn_file_actions_adddup2(&actions, data.theirs.get(), STDIN_FILENO);
        ::posix_spawn_file_actions_adddup2(&actions, data.theirs.get(), STDOUT_FILENO);
        ::posix_spawn_file_actions_adddup2(&actions, errors.theirs.get(), STDERR_FILENO);
    } else if (streams == Streams::Aside) {
        ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    }
    if (!options.folder.empty()) {
        ::posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());
    }
    // fragscope ignores this signal for its own sake, and a child would inherit that.
    sigset_t restored;
    ::sigemptyset(&restored);
    ::sigaddset(&restored, SIGXFSZ);
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setsigdefault(&attributes, &restored);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    std::vector<std::string> words = command;
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    pid_t pid = 0;
    const int error = ::posix_spawnp(&pid, arguments.front(), &actions, &attributes, arguments.data(),
                                     options.environment ? options.environment : environ);
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        return refuse(error);
    }
    return std::make_unique<LinuxSubprocess>(pid, std::move(data.ours), std::move(errors.ours));
}

} // namespace fragscope
