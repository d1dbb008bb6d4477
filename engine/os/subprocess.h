#pragma once

#include "engine/base/pid.h"
#include "engine/base/progress.h"
#include "engine/base/range.h"
#include "engine/base/result.h"

#include <functional>
#include <memory>
#include <vector>

namespace fragscope {

/// A program that this one started, with no shell between. It is ended, if it still runs, when this goes.
class Subprocess {
public:
    /// Its standard streams are ours, or go to the functions below; or it has no input, and all of its output goes
    /// to our standard error.
    enum class Streams : std::uint8_t { Inherited, Piped, Aside };

    struct Options {
        Streams streams;
        /// Where it starts, if not here.
        std::string folder;
        /// On Linux, in the place of ours. It ends with a null.
        char* const* environment;
        /// On Windows, called while its first thread is still suspended.
        std::function<void(Pid, std::uint32_t threadId)> beforeStart;
    };

    /// The first word is looked for on the PATH. It ignores and blocks the signals that this program did at its start.
    static Result<std::unique_ptr<Subprocess>> start(const std::vector<std::string>& command, const Options& options);

    virtual ~Subprocess() = default;

    virtual Pid pid() const = 0;
    /// Nothing while it runs. As a shell gives it: for a signal, 128 and the number.
    virtual std::optional<int> exitStatus() = 0;
    /// It will go on when this goes.
    virtual void letGo() = 0;

    /// False if it no longer reads.
    virtual bool write(std::string_view bytes) = 0;
    /// Waits for some of its output. Empty at the end of it, or once cancelled.
    virtual std::string read(const Progress& progress) = 0;
    /// The end of what it has written to standard error.
    virtual std::string errors() = 0;
};

/// Split at spaces that are not in quotes. `advice` goes with an error.
Result<std::vector<std::string>> wordsOf(std::string_view command, std::string advice);

/// How much of standard error is kept.
constexpr std::size_t longestErrorText = 2000;

} // namespace fragscope
