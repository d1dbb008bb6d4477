#pragma once

#include "engine/base/durations.h"
#include "engine/os/subprocess.h"
#include "engine/trace/ring_reader.h"

#include <filesystem>

namespace fragscope {

/// The folder of the hook, found relative to this program, whether built or installed.
std::filesystem::path installedHookFolder();

struct Launch {
    std::vector<std::string> command;
    /// The program's working directory. If empty, it is fragscope's.
    std::string folder;
    /// Bits of hook::option.
    std::uint32_t options = 0;
    Subprocess::Streams streams = Subprocess::Streams::Inherited;
    /// On Linux, the path of a library to take the place of malloc.
    std::string allocator;
    std::filesystem::path hookFolder = installedHookFolder();
};

/// A process's peak memory use, as the system reports it.
struct Peaks {
    std::optional<Bytes> addressSpace;
    std::optional<Bytes> resident;
};

/// A program that was started with the hook in it, where possible, and the ring that it shares with the tracer.
class HookedProcess {
public:
    static Result<std::unique_ptr<HookedProcess>> start(const Launch& launch);

    virtual ~HookedProcess() = default;

    Pid pid() const { return process_->pid(); }
    /// A sentence that says why the program runs without the hook, or else empty.
    const std::string& obstacle() const { return obstacle_; }
    /// Set once read() has delivered the program's last records.
    std::optional<int> exitStatus() const { return exitStatus_; }
    std::uint64_t lost() const { return reader_->lost(); }

    /// Passes the waiting records to `take`. Unless the last call found many, it first sleeps for a few milliseconds,
    /// or until the hook wakes it.
    template <typename Taker>
    void read(const Taker& take) {
        beginBatch();
        while (const Record* const record = reader_->next()) {
            isExiting_ = isExiting_ || record->heading.type == hook::RecordType::Exit;
            take(*record);
        }
    }

    /// Stops tracing. The program keeps running by itself.
    void letGo();

    virtual Peaks peaks() const = 0;

protected:
    static std::size_t sharedSizeFor(const Launch& launch);
    /// Lays the ring out in `shared`, which must be zeroed memory of sharedSizeFor() bytes.
    void prepareRing(void* shared, const Launch& launch, Pid ownPid);
    hook::Ring& ring() { return *ring_; }
    void setObstacle(std::string sentence) { obstacle_ = std::move(sentence); }
    Result<void> run(const Launch& launch, const Subprocess::Options& options);

private:
    /// Returns early if the hook wakes the tracer.
    virtual void sleep(Duration longest) = 0;
    void beginBatch();

    std::unique_ptr<Subprocess> process_;
    hook::Ring* ring_ = nullptr;
    std::unique_ptr<RingReader> reader_;
    std::string obstacle_;
    std::optional<int> exitStatus_;
    bool isBusy_ = false;
    bool isExiting_ = false;
};

/// "/sbin/ldconfig is linked statically, so it cannot be hooked."
std::string describe(hook::Obstacle obstacle, std::string_view program);

/// The allocators that could replace the program's own: the name of each, and its path if it is installed.
std::vector<std::pair<std::string, std::string>> allocatorsFor(const Launch& launch);

} // namespace fragscope
