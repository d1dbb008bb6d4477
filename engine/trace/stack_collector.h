#pragma once

#include "engine/store/writer/trace_writer.h"
#include "engine/symbols/symbols.h"

#include <tsl/robin_map.h>

#include <future>

namespace fragscope {

/// Turns the hook's stacks of addresses into a trace's stacks of frames. A site is written at once as a module and an
/// offset. Its names follow from another thread, as reading debug information can outlast the target's patience.
class StackCollector {
public:
    explicit StackCollector(TraceWriter& writer) : writer_(writer) {}

    /// It takes the place of those that it overlaps.
    void addModule(Range range, Address loadAddress, std::string path);
    void forgetModules();
    void addStack(std::uint64_t hash, std::span<const Address> addresses);
    /// 0 if it never came.
    StackId idOf(std::uint64_t hash) const {
        const auto found = idsByHash_.find(hash);
        return found == idsByHash_.end() ? 0 : found->second;
    }

    /// Writes the names that are ready, and sends off for more. It does not wait.
    void advanceNaming();
    void finishNaming();

private:
    struct LoadedModule {
        Range range;
        Address loadAddress = 0;
        std::string path;
    };
    /// The table goes by a hash's lowest bits, which are alike in addresses and in the hook's hashes.
    struct Spread {
        std::size_t operator()(std::uint64_t key) const { return key * 0x9e3779b97f4a7c15 >> 32; }
    };
    /// Flat, since it is asked once for each event.
    using Table = tsl::robin_map<std::uint64_t, std::uint32_t, Spread>;
    /// Of consecutive sites.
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
    /// Last, so that it is waited for while the symbols are still there.
    std::future<Names> naming_;
};

} // namespace fragscope
