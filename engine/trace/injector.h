#pragma once

#include "engine/model/capture.h"
#include "engine/trace/hooked_process.h"

#include <filesystem>

namespace fragscope {

/// The folder of the hook, found relative to this program, whether built or installed.
std::filesystem::path installedHookFolder();

struct Launch {
    std::vector<std::string> command;
    /// The program's working directory. If empty, it is fragscope's.
    std::string folder;
    Subprocess::Streams streams = Subprocess::Streams::Inherited;
    /// Entries such as "NAME=VALUE" that replace or add to those of fragscope's own environment.
    std::vector<std::string> environment;
    /// If not empty, an existing file that gets the program's output and errors.
    std::string outputFile;
};

/// Puts the hook into processes. It must outlive them. The build picks the implementation.
class Injector {
public:
    /// `options` are bits of hook::option.
    static Result<std::unique_ptr<Injector>> create(std::uint32_t options);

    virtual ~Injector() = default;

    /// A program that cannot be hooked still starts, and has an obstacle.
    virtual Result<HookedProcessPtr> start(const Launch& launch) = 0;
    /// `running` is a recent capture of the process. One that cannot be joined safely is refused untouched.
    virtual Result<HookedProcessPtr> join(const Capture& running) = 0;
    /// With option::children: a new child of any hooked process, or null if none comes in time.
    virtual HookedProcessPtr awaitChild(Duration longest) = 0;
};

/// The error for a process that Injector::join() refuses. `why` completes a sentence that starts with its name.
tl::unexpected<Error> failToJoin(const Capture& running, Cause cause, std::string_view why, std::string advice = {});

/// Waits for the hook in a joined process to accept the ring.
Result<void> awaitAcceptance(const Capture& running, const hook::Ring& ring, const std::filesystem::path& hook,
                             const std::function<bool()>& isRunning);

} // namespace fragscope
