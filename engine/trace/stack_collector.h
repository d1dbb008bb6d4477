#pragma once

#include "engine/store/writer/trace_writer.h"
#include "engine/trace/number_table.h"
#include "engine/trace/symbols.h"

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
    StackId idOf(std::uint64_t hash) const { return idsByHash_[hash]; }

    /// Writes the names that are ready, and sends off for more. It does not wait.
    void advanceNaming();
    void finishNaming();

private:
    struct LoadedModule {
        Range range;
        Address loadAddress = 0;
        std::string path;
    };
    /// Of consecutive sites.
    using Names = std::vector<std::vector<Frame>>;

    SiteId siteAt(Address address);

    TraceWriter& writer_;
    std::vector<LoadedModule> modules_;
    /// These two hold one more than the site.
    NumberTable sitesByAddress_;
    NumberTable sitesByPlace_;
    NumberTable idsByHash_;
    NumberTable idsBySites_;
    SiteId siteCount_ = 0;
    SiteId namedCount_ = 0;
    std::vector<Frame> unnamed_;
    std::unique_ptr<Symbols> symbols_ = Symbols::create();
    /// Last, so that it is waited for while the symbols are still there.
    std::future<Names> naming_;
};

} // namespace fragscope
