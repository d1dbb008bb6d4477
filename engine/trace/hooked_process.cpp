#include "engine/trace/hooked_process.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

/// How long the target waits for a fragscope that has stopped reading, before it goes on and loses events.
constexpr std::chrono::microseconds patience = std::chrono::seconds(5);

// The ring uses the target's address space, so it is only as large as needed to keep the target from waiting.
hook::Word wordCountFor(const Launch& launch) {
    return ((launch.options & hook::option::heap) != 0 ? 4 * mebibyte : 256 * kibibyte) / sizeof(hook::Word);
}

} // namespace

std::size_t HookedProcess::sharedSizeFor(const Launch& launch) {
    return hook::Ring::sizeFor(wordCountFor(launch));
}

void HookedProcess::prepareRing(void* shared, const Launch& launch, Pid ownPid) {
    ring_ = new (shared) hook::Ring{.version = hook::protocolVersion,
                                    .wordCount = wordCountFor(launch),
                                    .patienceMicroseconds = static_cast<hook::Word>(patience.count()),
                                    .options = launch.options,
                                    .tracerPid = ownPid};
    reader_ = std::make_unique<RingReader>(*ring_);
}

Result<void> HookedProcess::run(const Launch& launch, const Subprocess::Options& options) {
    return Subprocess::start(launch.command, options).map([this](std::unique_ptr<Subprocess>&& started) {
        process_ = std::move(started);
    });
}

void HookedProcess::beginBatch() {
    if (!isBusy_) {
        ring_->readerIsIdle = 1;
        sleep(Duration(isExiting_ ? 1 : 10));
        ring_->readerIsIdle = 0;
    }
    exitStatus_ = process_->exitStatus();
    isBusy_ = reader_->beginBatch(exitStatus_.has_value());
}

void HookedProcess::letGo() {
    ring_->tracerPid = 0;
    process_->letGo();
}

std::string describe(hook::Obstacle obstacle, std::string_view program) {
    using enum hook::Obstacle;
    const char* why = "needs a hook for its bitness, which is not installed";
    switch (obstacle) {
    case Static: why = "is linked statically"; break;
    case Privileged: why = "is setuid, setgid or has capabilities"; break;
    case OtherLoader: why = "does not use glibc"; break;
    case None: why = "started without the hook, as after a change of user"; break;
    case NoHook: break;
    }
    return fmt::format("{} {}{}.", program, why, obstacle == None ? "" : ", so it cannot be hooked");
}

} // namespace fragscope
