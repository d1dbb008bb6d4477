#include "engine/capi/call.h"

#include "engine/base/text.h"
#include "engine/capi/own_heap.h"
#include "engine/capi/own_system.h"

#include <fmt/format.h>

#include <mutex>

namespace fragscope::capi {
namespace {

using Message = std::array<char, 1024>;

Message& threadsMessage() {
    static thread_local Message message{};
    return message;
}

fragscope_status failWith(fragscope_status status, std::string_view text) {
    Message& message = threadsMessage();
    std::size_t length = std::min(text.size(), message.size() - 1);
    // Does not truncate in the middle of a UTF-8 character.
    while (length < text.size() && (text[length] & 0xc0) == 0x80) {
        --length;
    }
    message[text.copy(message.data(), length)] = '\0';
    return status;
}

fragscope_status statusOf(Cause cause) {
    switch (cause) {
    case Cause::BadInput: return FRAGSCOPE_ERROR_ARGUMENT;
    case Cause::NotFound:
    case Cause::TargetGone: return FRAGSCOPE_ERROR_NOT_FOUND;
    case Cause::Denied: return FRAGSCOPE_ERROR_DENIED;
    default: return FRAGSCOPE_ERROR_SYSTEM;
    }
}

constexpr const char* outOfMemory = "There is no memory or address space left for fragscope to work in.";

fragscope_status runGuarded(std::initializer_list<Needed> needed, Work work) noexcept {
    try {
        for (const Needed& argument : needed) {
            if (!argument.pointer) {
                return failWith(FRAGSCOPE_ERROR_ARGUMENT, fmt::format(R"(The argument "{}" is null.)", argument.name));
            }
        }
        const Result<void> result = work.run(work.function);
        return result ? FRAGSCOPE_OK : failWith(statusOf(result.error().cause), printable(result.error().text()));
    } catch (const std::bad_alloc&) {
        return failWith(FRAGSCOPE_ERROR_OUT_OF_MEMORY, outOfMemory);
    } catch (const std::exception& exception) {
        return failWith(FRAGSCOPE_ERROR_SYSTEM, exception.what());
    }
}

} // namespace

fragscope_status performWork(std::initializer_list<Needed> needed, Work work) {
    struct Task {
        std::initializer_list<Needed> needed;
        Work work;
        fragscope_status status = FRAGSCOPE_OK;
    };
    static std::mutex turn;
    const std::scoped_lock lock(turn);
    Task task{needed, work};
    const auto run = [](void* shared) {
        Task& mine = *static_cast<Task*>(shared);
        mine.status = runGuarded(mine.needed, mine.work);
        ownHeap().unmapReleased();
    };
    return runOnOwnStack(run, &task) ? task.status : failWith(FRAGSCOPE_ERROR_OUT_OF_MEMORY, outOfMemory);
}

const char* lastError() {
    return threadsMessage().data();
}

} // namespace fragscope::capi
