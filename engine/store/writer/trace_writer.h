#pragma once

#include "engine/store/database/sqlite.h"
#include "engine/store/database/trace_coding.h"

#include <map>

namespace fragscope {

/// Gathers a trace in memory between the commits of a RecordingWriter.
class TraceWriter {
public:
    /// Rewritten in full at each commit.
    TraceInfo info;

    void add(const Event& event) {
        ++info.eventCount;
        (concernsHeap(event.action) ? heap_ : mappings_).add(event);
    }
    /// Adds a stack. setFrames() must have been called for each of its sites.
    StackId add(std::span<const SiteId> sites);
    /// May be called again for a site when more is known, but not with fewer frames.
    void setFrames(SiteId site, std::vector<Frame> frames) { frames_[site] = std::move(frames); }

    /// Commit before this passes a few megabytes, since a reader loads a chunk in one piece.
    std::size_t pendingBytes() const { return mappings_.bytes().size() + heap_.bytes().size() + stacks_.size(); }

    /// Call this within a transaction. Throws sql::Failure.
    void flush(const sql::Database& database, std::size_t nextCapture);

private:
    void writeInfo(const sql::Database& database);

    EventEncoder mappings_;
    EventEncoder heap_;
    StackCoder stackCoder_;
    std::string stacks_;
    StackId stackCount_ = 0;
    std::map<SiteId, std::vector<Frame>> frames_;
    std::uint64_t revision_ = 0;
};

} // namespace fragscope
