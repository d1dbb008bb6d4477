#include "engine/trace/hooked_process.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

/// How long the target waits for a fragscope that has stopped reading, before it goes on and loses events.
constexpr std::chrono::microseconds patience = std::chrono::seconds(5);

} // namespace

// The ring uses the target's address space, so it is only as large as needed to keep the target from waiting. Every
// trace that joins a process has the same size, so that its ring can take the place of the last.
hook::Word HookedProcess::wordCountFor(std::uint32_t options) {
    return ((options & (hook::option::heap | hook::option::late)) != 0 ? 4 * mebibyte : 256 * kibibyte) /
           sizeof(hook::Word);
}

hook::Ring& layOutRing(void* shared, hook::Word wordCount, std::uint32_t options, Pid ownPid) {
    return *new (shared) hook::Ring{.version = hook::protocolVersion,
                                    .wordCount = wordCount,
                                    .patienceMicroseconds = static_cast<hook::Word>(patience.count()),
                                    .options = options,
                                    .tracerPid = ownPid};
}

void HookedProcess::adopt(hook::Ring& ring, hook::Word wordCount, std::uint32_t options) {
    ring_ = &ring;
    isLate_ = (options & hook::option::late) != 0;
    reader_ = std::make_unique<RingReader>(ring, wordCount);
}

Result<void> HookedProcess::run(const std::vector<std::string>& command, const Subprocess::Options& options) {
    return Subprocess::start(command, options).map([this](std::unique_ptr<Subprocess>&& started) {
        launched_ = std::move(started);
        pid_ = launched_->pid();
    });
}

void HookedProcess::notice(const Record& record) {
    isExiting_ = isExiting_ || record.heading.type == hook::RecordType::Exit;
    if (record.heading.type == hook::RecordType::Child) {
        takeChild(record);
    }
}

void HookedProcess::beginBatch() {
    if (!isBusy_) {
        // A server may have hundreds of idle workers, so they are looked at less often.
        const Duration usual(launched_ ? 10 : 50);
        ring_->readerIsIdle = 1;
        sleep(isExiting_ ? Duration(1) : usual);
        ring_->readerIsIdle = 0;
    }
    exitStatus_ = launched_ ? launched_->exitStatus() : std::nullopt;
    hasEnded_ = launched_ ? exitStatus_.has_value() : !isRunning();
    isBusy_ = reader_->beginBatch(hasEnded_);
}

void HookedProcess::letGo() {
    ring_->tracerPid = 0;
    isBusy_ = true;
    if (launched_) {
        launched_->letGo();
    }
}

std::string describe(hook::Obstacle obstacle, std::string_view program) {
    using enum hook::Obstacle;
    const char* why = "needs a hook for its bitness, which is not installed";
    switch (obstacle) {
    case Static: why = "is linked statically"; break;
    case Privileged: why = "is setuid, setgid or has capabilities"; break;
    case OtherLoader: why = "uses neither glibc nor 64-bit musl"; break;
    case None: why = "started without the hook, as after a change of user"; break;
    case NoHook: break;
    }
    return fmt::format("{} {}{}.", program, why, obstacle == None ? "" : ", so it cannot be hooked");
}

} // namespace fragscope
