#pragma once

#include "engine/store/writer/trace_writer.h"
#include "engine/symbols/symbols.h"

#include <tsl/robin_map.h>

#include <future>

namespace fragscope {

/// Turns the hook's stacks of addresses into a trace's stacks of frames. A site is written at once as a module and an
/// offset. Another thread finds its names later, as reading debug information can take longer than the hook waits.
class StackCollector {
public:
    explicit StackCollector(TraceWriter& writer) : writer_(writer) {}

    /// The module replaces any known modules that it overlaps.
    void addModule(Range range, Address loadAddress, std::string path);
    void forgetModules();
    void addStack(std::uint64_t hash, std::span<const Address> addresses);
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
    };
    /// The table indexes by a hash's lowest bits, which vary too little in addresses and in the hook's hashes.
    struct Spread {
        std::size_t operator()(std::uint64_t key) const { return key * 0x9e3779b97f4a7c15 >> 32; }
    };
    /// A flat hash table, since there is a lookup for each event.
    using Table = tsl::robin_map<std::uint64_t, std::uint32_t, Spread>;
    /// The frames of consecutive sites.
    using Names = std::vector<std::vector<Frame>>;

    SiteId siteAt(Address address);

    TraceWriter& writer_;
    std::vector<LoadedModule> modules_;
    Table sitesByAddress_;
    Table sitesByPlace_;
    Table idsByHash_;
    Table idsBySites_;
    SiteId siteCount_ = 0;
    SiteId namedCount_ = 0;
    std::vector<Frame> unnamed_;
    std::unique_ptr<Symbols> symbols_ = Symbols::create();
    /// Declared last, so that its destructor waits for the thread while `symbols_` still exists.
    std::future<Names> naming_;
};

} // namespace fragscope
