#include "engine/trace/injector.h"

#include "engine/model/naming.h"
#include "engine/os/files.h"

#include <fmt/format.h>

#include <thread>

namespace fragscope {

tl::unexpected<Error> failToJoin(const Capture& running, Cause cause, std::string_view why, std::string advice) {
    const Process& process = running.process();
    return fail(cause, fmt::format("Cannot trace {}: {}.", withPid(process.name, process.pid), why), std::move(advice));
}

Result<void> awaitAcceptance(const Capture& running, const hook::Ring& ring, const std::filesystem::path& hook,
                             const std::function<bool()>& isRunning) {
    using Clock = std::chrono::steady_clock;
    for (const auto end = Clock::now() + std::chrono::seconds(10); ring.answer != hook::Answer::Accepted;) {
        if (ring.answer == hook::Answer::Refused) {
            return failToJoin(running, Cause::Denied, "another fragscope is tracing it, or one of another version has");
        }
        if (!isRunning()) {
            return failToJoin(running, Cause::TargetGone, "it has exited");
        }
        if (Clock::now() > end) {
            return failToJoin(running, Cause::System, "it did not load the hook",
                              fmt::format("Check that its user may read {}.", toUtf8(hook)));
        }
        std::this_thread::sleep_for(Duration(1));
    }
    return {};
}

} // namespace fragscope
