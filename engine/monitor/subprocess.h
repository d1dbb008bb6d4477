#pragma once

#include "engine/model/process.h"
#include "engine/model/progress.h"
#include "engine/model/result.h"

#include <memory>

namespace fragscope {

/// A program that this one started, with no shell between. It is ended, if it still runs, when this goes.
class Subprocess {
public:
    /// Whether its standard streams are ours, or go to the functions below.
    enum class Streams : std::uint8_t { Inherited, Piped };

    /// The first word is looked for on the PATH.
    static Result<std::unique_ptr<Subprocess>> start(const std::vector<std::string>& command, Streams streams);

    virtual ~Subprocess() = default;

    virtual Pid pid() const = 0;
    /// False if it no longer reads.
    virtual bool write(std::string_view bytes) = 0;
    /// Waits for some of its output. Empty at the end of it, or once cancelled.
    virtual std::string read(const Progress& progress) = 0;
    /// The end of what it has written to standard error.
    virtual std::string errors() = 0;
};

/// How much of standard error is kept.
constexpr std::size_t longestErrorText = 2000;

} // namespace fragscope
