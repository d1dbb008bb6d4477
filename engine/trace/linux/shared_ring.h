#pragma once

#include "engine/base/durations.h"
#include "engine/base/pid.h"
#include "engine/trace/hook/protocol.h"

#include <filesystem>
#include <future>

namespace fragscope {

/// A ring in System V shared memory, which a target finds by its id and need not inherit a descriptor for. The memory
/// is freed with its last user, however that exits.
class SharedRing {
public:
    struct Shape {
        hook::Word wordCount = 0;
        std::uint32_t options = 0;
        int lobbyId = -1;
    };

    /// Makes new memory of this size. The lobby has less than its shape asks for.
    static Result<std::unique_ptr<SharedRing>> make(std::size_t size);
    /// Maps the memory that a child has made. Null unless it has this size.
    static std::unique_ptr<SharedRing> ofChild(int id, std::size_t size);

    SharedRing(int id, void* memory, std::size_t size) : id_(id), memory_(memory), size_(size) {}
    SharedRing(const SharedRing&) = delete;
    SharedRing& operator=(const SharedRing&) = delete;
    ~SharedRing();

    int id() const { return id_; }
    /// The process that made the memory.
    Pid maker() const;
    /// Lets another user's process map it.
    void giveTo(std::uint32_t user) const;

    /// From now until this object or this program ends, the hook sees a live tracer.
    hook::Ring& layOut(const Shape& shape, const std::filesystem::path& hookFolder, Pid target);
    hook::Ring& ring() const { return *static_cast<hook::Ring*>(memory_); }
    /// Returns early if the hook wakes the tracer, or has already reset `readerIsIdle`.
    void sleep(Duration longest) const;

private:
    int id_;
    void* memory_;
    std::size_t size_;
    std::promise<void> end_;
    std::future<void> pulse_;
};

} // namespace fragscope
