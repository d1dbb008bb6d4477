#include "engine/trace/stack_collector.h"

#include "engine/trace/hook/protocol.h"

namespace fragscope {
namespace {

std::uint64_t mixed(std::uint64_t key, std::uint64_t value) {
    return (std::rotl(key, 26) ^ value) * 0x9e3779b97f4a7c15;
}

} // namespace

void StackCollector::addModule(Range range, Address loadAddress, std::string path, std::string buildId) {
    if (std::ranges::any_of(modules_, [&](const LoadedModule& m) { return m.range == range && m.path == path; })) {
        return;
    }
    if (std::erase_if(modules_, [range](const LoadedModule& module) { return module.range.overlaps(range); }) > 0) {
        sitesByAddress_.clear();
    }
    if (!buildId.empty()) {
        writer_.info().buildIds[path] = buildId;
    }
    modules_.push_back({range, loadAddress, std::move(path), std::move(buildId)});
}

void StackCollector::forgetModules() {
    modules_.clear();
    sitesByAddress_ = {};
}

SiteId StackCollector::siteAt(Address address) {
    if (const auto known = sitesByAddress_.find(address); known != sitesByAddress_.end()) {
        return known->second;
    }
    const auto module =
        std::ranges::find_if(modules_, [address](const LoadedModule& m) { return m.range.contains(address - 1); });
    Frame place = module == modules_.end() ? Frame{.offset = address}
                                           : Frame{.module = module->path, .offset = address - module->loadAddress};
    const std::uint64_t key = mixed(std::hash<std::string>()(place.module), place.offset);
    const auto [site, isNew] = sitesByPlace_.try_emplace(key, siteCount_);
    if (isNew) {
        writer_.setFrames(siteCount_, {place});
        unnamed_.push_back({siteCount_++, std::move(place), module == modules_.end() ? "" : module->buildId});
    }
    return sitesByAddress_[address] = site->second;
}

// The hook may forget what it sent, and its hashes change when a module is unloaded. So a stack may arrive again, under
// any hash.
void StackCollector::addStack(std::uint64_t hash, std::span<const Address> addresses) {
    std::array<SiteId, hook::deepestStack> room{};
    const auto sites = std::span(room).first(std::min(room.size(), addresses.size()));
    std::uint64_t key = 1;
    for (std::size_t i = 0; i < sites.size(); ++i) {
        key = mixed(key, sites[i] = siteAt(addresses[i]));
    }
    StackId& id = idsBySites_[key];
    if (id == 0) {
        id = writer_.add(sites);
    }
    idsByHash_[hash] = id;
}

StackId StackCollector::addPlaceholder(std::string name) {
    writer_.setFrames(siteCount_, {{.function = std::move(name)}});
    return writer_.add(std::array{siteCount_++});
}

void StackCollector::advanceNaming() {
    if (naming_.valid() && naming_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        for (auto& [site, frames] : naming_.get()) {
            writer_.setFrames(site, std::move(frames));
        }
    }
    if (!naming_.valid() && !unnamed_.empty()) {
        naming_ = std::async(std::launch::async, [&namer = namer_, all = std::exchange(unnamed_, {})] {
            Names names;
            for (const auto& [site, place, buildId] : all) {
                names.emplace_back(site, namer.framesAt(place, buildId));
            }
            return names;
        });
    }
}

void StackCollector::finishNaming() {
    for (advanceNaming(); naming_.valid(); advanceNaming()) {
        naming_.wait();
    }
}

} // namespace fragscope
