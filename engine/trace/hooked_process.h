#pragma once

#include "engine/base/durations.h"
#include "engine/os/subprocess.h"
#include "engine/trace/ring_reader.h"

namespace fragscope {

/// A process's peak memory use, as the system reports it.
struct Peaks {
    std::optional<Bytes> addressSpace;
    std::optional<Bytes> resident;
};

/// A process that has the hook in it, where possible, and the ring that it shares with the tracer.
class HookedProcess {
public:
    virtual ~HookedProcess() = default;

    Pid pid() const { return pid_; }
    /// It was running before it was traced.
    bool isLate() const { return isLate_; }
    /// A sentence that says why the program runs without the hook, or else empty.
    const std::string& obstacle() const { return obstacle_; }
    /// True once read() has delivered the program's last records.
    bool hasEnded() const { return hasEnded_; }
    /// Set when a launched program has ended.
    std::optional<int> exitStatus() const { return exitStatus_; }
    std::uint64_t lost() const { return reader_->lost(); }
    /// How many children it has started so far.
    std::uint32_t childCount() const { return ring_->childCount; }

    /// Passes the waiting records to `take`. Unless the last call found many, it first sleeps for a while, or until the
    /// hook wakes it.
    template <typename Taker>
    void read(const Taker& take) {
        beginBatch();
        while (const Record* const record = reader_->next()) {
            if (record->heading.type != hook::RecordType::Event) [[unlikely]] {
                notice(*record);
            }
            take(*record);
        }
    }

    /// Stops tracing. The program keeps running by itself. One more read() delivers what it sent until then.
    void letGo();

    virtual Peaks peaks() const = 0;

    /// `options` are bits of hook::option.
    static hook::Word wordCountFor(std::uint32_t options);

protected:
    /// Reads a ring that has just been laid out. Its own fields are not trusted, as the target may have them already.
    void adopt(hook::Ring& ring, hook::Word wordCount, std::uint32_t options);
    void setPid(Pid pid) { pid_ = pid; }
    Result<void> run(const std::vector<std::string>& command, const Subprocess::Options& options);
    hook::Ring& ring() { return *ring_; }
    void setObstacle(std::string sentence) { obstacle_ = std::move(sentence); }

private:
    /// Returns early if the hook wakes the tracer.
    virtual void sleep(Duration longest) = 0;
    /// For a process that was not launched.
    virtual bool isRunning() = 0;
    /// The process waits until this returns.
    virtual void takeChild(const Record& /*record*/) {}
    void notice(const Record& record);
    void beginBatch();

    Pid pid_ = 0;
    std::unique_ptr<Subprocess> launched_;
    hook::Ring* ring_ = nullptr;
    std::unique_ptr<RingReader> reader_;
    std::string obstacle_;
    std::optional<int> exitStatus_;
    bool isLate_ = false;
    bool hasEnded_ = false;
    bool isBusy_ = false;
    bool isExiting_ = false;
};

using HookedProcessPtr = std::unique_ptr<HookedProcess>;

/// Lays a ring out in `shared`, which must be zeroed memory of the size for `wordCount`.
hook::Ring& layOutRing(void* shared, hook::Word wordCount, std::uint32_t options, Pid ownPid);

/// "/sbin/ldconfig is linked statically, so it cannot be hooked."
std::string describe(hook::Obstacle obstacle, std::string_view program);

} // namespace fragscope
