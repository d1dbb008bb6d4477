#pragma once

#include "engine/store/writer/trace_writer.h"
#include "engine/trace/frame_namer.h"

#include <tsl/robin_map.h>

#include <future>

namespace fragscope {

/// Turns the hook's stacks of addresses into a trace's stacks of frames. A site is written at once as a module and an
/// offset. Another thread finds its names later, as reading debug information can take longer than the hook waits.
class StackCollector {
public:
    StackCollector(TraceWriter& writer, FrameNamer& namer) : writer_(writer), namer_(namer) {}

    /// The module replaces any known modules that it overlaps.
    void addModule(Range range, Address loadAddress, std::string path, std::string buildId);
    void forgetModules();
    void addStack(std::uint64_t hash, std::span<const Address> addresses);
    /// A stack of one frame with this name, for memory that no traced call made.
    StackId addPlaceholder(std::string name);
    /// 0 if no stack with this hash has arrived.
    StackId idOf(std::uint64_t hash) const {
        const auto found = idsByHash_.find(hash);
        return found == idsByHash_.end() ? 0 : found->second;
    }

    /// Writes the names that are ready, and starts looking up more. It does not wait.
    void advanceNaming();
    void finishNaming();

private:
    struct LoadedModule {
        Range range;
        Address loadAddress = 0;
        std::string path;
        std::string buildId;
    };
    struct Unnamed {
        SiteId site = 0;
        Frame place;
        std::string buildId;
    };
    /// The table indexes by a hash's lowest bits, which vary too little in addresses and in the hook's hashes.
    struct Spread {
        std::size_t operator()(std::uint64_t key) const { return key * 0x9e3779b97f4a7c15 >> 32; }
    };
    /// A flat hash table, since there is a lookup for each event.
    using Table = tsl::robin_map<std::uint64_t, std::uint32_t, Spread>;
    using Names = std::vector<std::pair<SiteId, std::vector<Frame>>>;

    SiteId siteAt(Address address);

    TraceWriter& writer_;
    FrameNamer& namer_;
    std::vector<LoadedModule> modules_;
    Table sitesByAddress_;
    Table sitesByPlace_;
    Table idsByHash_;
    Table idsBySites_;
    SiteId siteCount_ = 0;
    std::vector<Unnamed> unnamed_;
    std::future<Names> naming_;
};

} // namespace fragscope
