#pragma once

#include "engine/base/pid.h"
#include "engine/base/progress.h"
#include "engine/base/range.h"
#include "engine/base/result.h"

#include <functional>
#include <memory>
#include <vector>

namespace fragscope {

/// A child process, started without a shell. The destructor terminates it if it is still running.
class Subprocess {
public:
    /// Inherited: the child shares our standard streams. Piped: they connect to write(), read() and errors(). Aside:
    /// the child has no input, and all of its output goes to our standard error.
    enum class Streams : std::uint8_t { Inherited, Piped, Aside };

    struct Options {
        Streams streams;
        /// The child's working directory. If it is empty, the child uses ours.
        std::string folder;
        /// On Linux, an environment to use instead of ours. It ends with a null pointer.
        char* const* environment;
        /// On Windows, called while the child's first thread is still suspended.
        std::function<void(Pid, std::uint32_t threadId)> beforeStart;
        /// On Windows, entries such as "NAME=VALUE" that replace or add to those of our environment.
        std::vector<std::string> addedEnvironment;
        /// With inherited streams, an existing file to which the child appends its output and errors instead.
        std::string outputFile;
    };

    /// Searches the PATH for the first word. The child ignores and blocks the signals that this program did at startup.
    static Result<std::unique_ptr<Subprocess>> start(const std::vector<std::string>& command, const Options& options);

    virtual ~Subprocess() = default;

    virtual Pid pid() const = 0;
    /// Returns nothing while the child runs. If a signal ended it, the status is 128 plus the signal, as in a shell.
    virtual std::optional<int> exitStatus() = 0;
    /// Lets the child keep running after this object is destroyed.
    virtual void letGo() = 0;

    /// Returns false if the child no longer reads its input.
    virtual bool write(std::string_view bytes) = 0;
    /// Waits for some of the child's output. Returns an empty string at the end of the output, or once cancelled.
    virtual std::string read(const Progress& progress) = 0;
    /// The last part of what the child has written to standard error.
    virtual std::string errors() = 0;
};

/// Splits a command at spaces that are not in quotes. `advice` is attached to any error.
Result<std::vector<std::string>> wordsOf(std::string_view command, std::string advice);

/// How much of standard error is kept.
constexpr std::size_t longestErrorText = 2000;

} // namespace fragscope
