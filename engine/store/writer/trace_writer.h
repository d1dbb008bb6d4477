#pragma once

#include "engine/base/compiler.h"
#include "engine/base/pid.h"
#include "engine/store/database/sqlite.h"
#include "engine/store/database/trace_coding.h"

#include <map>

namespace fragscope {

/// What one commit writes of the trace of one process.
struct TraceBatch {
    std::size_t member = 0;
    Pid pid = 0;
    std::uint64_t revision = 0;
    /// The number of the process's first capture, or 0.
    std::size_t firstCapture = 0;
    /// Rewritten in full at each commit, except that the build ids are added to those in the file.
    TraceInfo info;
    std::map<SiteId, std::vector<Frame>> frames;
    /// By Stream.
    std::array<std::string, enumCount<Stream>> chunks;

    /// Call this within a transaction. Throws sql::Failure.
    void write(sql::Database& database, std::size_t nextCapture) const;
};

/// Gathers the trace of one process in memory between the commits of a RecordingWriter.
class TraceWriter {
public:
    /// Each process of a file needs its own `member`.
    explicit TraceWriter(std::size_t member = 0, Pid pid = 0) : batch_{member, pid} {}

    TraceInfo& info() { return batch_.info; }
    bool hasCapture() const { return batch_.firstCapture != 0; }
    void noteCapture(std::size_t number) { batch_.firstCapture = hasCapture() ? batch_.firstCapture : number; }

    FRAGSCOPE_ALWAYS_INLINE void add(const Event& event) {
        ++batch_.info.eventCount;
        (concernsHeap(event.action) ? heap_ : mappings_).add(event);
    }
    /// `chunk` is from an EventEncoder. Take a batch before the next such chunk, and before the first capture.
    void addOlderBlocks(std::string chunk) { chunkOf(Stream::Older) = std::move(chunk); }
    /// Adds a stack. setFrames() must have been called for each of its sites.
    StackId add(std::span<const SiteId> sites);
    /// May be called again for a site when more is known, but not with fewer frames.
    void setFrames(SiteId site, std::vector<Frame> frames) { batch_.frames[site] = std::move(frames); }

    /// Commit before this passes a few megabytes, since a reader loads a chunk in one piece.
    std::size_t pendingBytes() const {
        return mappings_.bytes().size() + heap_.bytes().size() + batch_.chunks[indexOf(Stream::Stacks)].size();
    }
    /// All that has been gathered since the last call.
    TraceBatch takeBatch();

private:
    std::string& chunkOf(Stream stream) { return batch_.chunks[indexOf(stream)]; }

    TraceBatch batch_;
    EventEncoder mappings_;
    EventEncoder heap_;
    StackCoder stackCoder_;
    StackId stackCount_ = 0;
};

} // namespace fragscope
