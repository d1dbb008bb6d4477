#include "engine/model/capture_builder.h"

#include "engine/os/large_arrays.h"

#include <fmt/format.h>

#include <bit>

namespace fragscope {
namespace {

std::string faultIn(const Limits& limits) {
    if (limits.ceiling == 0 || limits.ceiling > highestCeiling || limits.floor > limits.ceiling) {
        return fmt::format("{:#x}-{:#x} is not a possible address space", limits.floor, limits.ceiling);
    }
    for (const Bytes unit : {limits.pageSize, limits.granularity}) {
        if (!std::has_single_bit(unit) || unit > limits.ceiling) {
            return fmt::format("{} is not a possible page size or granularity", unit);
        }
    }
    return {};
}

Capture takenOrCopied(CapturePtr&& pointer) {
    const auto capture = std::const_pointer_cast<Capture>(std::move(pointer));
    return capture.use_count() == 1 ? std::move(*capture) : Capture(*capture);
}

} // namespace

CaptureBuilder::CaptureBuilder(CaptureInfo info) : fault_(faultIn(info.limits)) {
    capture_.info_ = std::move(info);
    intern({});
}

CaptureBuilder::CaptureBuilder(CaptureInfo info, const Capture& original) : CaptureBuilder(std::move(info)) {
    for (const std::string& text : original.strings_) {
        intern(text);
    }
    capture_.meanings_ = original.meanings_;
    capture_.modules_ = original.modules_;
}

CaptureBuilder::CaptureBuilder(CapturePtr&& original) : capture_(takenOrCopied(std::move(original))) {
    for (const std::string& text : capture_.strings_) {
        ids_.try_emplace(text, static_cast<StringId>(ids_.size()));
    }
}

StringId CaptureBuilder::intern(std::string_view text) {
    const auto [entry, isNew] = ids_.try_emplace(std::string(text), static_cast<StringId>(ids_.size()));
    if (isNew) {
        capture_.strings_.emplace_back(text);
    }
    return entry->second;
}

StringId CaptureBuilder::internLabel(std::string_view text, LabelKind kind, std::string_view subject) {
    const StringId label = intern(text);
    if (kind != LabelKind::Plain && label != StringId::None) {
        capture_.meanings_.resize(std::max(capture_.meanings_.size(), indexOf(label) + 1));
        capture_.meanings_[indexOf(label)] = {kind, intern(subject)};
    }
    return label;
}

void CaptureBuilder::reserve(std::size_t regions, Detail detail) {
    capture_.regions_.reserve(regions);
    expectToFill(capture_.regions_.data(), regions * sizeof(Region));
    capture_.counterIndexes_.reserve(detail == Detail::Layout ? 0 : regions);
}

void CaptureBuilder::add(const Region& region, const Counters& counters) {
    if (!accepts("region", region.range, end())) {
        return;
    }
    freeUpTo(region.range.start);
    if (region.isFree()) {
        freeUpTo(region.range.end);
        return;
    }
    capture_.regions_.push_back(region);
    if (counters.anyKnown()) {
        addCounters(counters, region.range.size());
    }
}

void CaptureBuilder::addCounters(Counters counters, Bytes regionSize) {
    std::vector<Counters>& all = capture_.counters_;
    counters.clampTo(regionSize);
    if (all.empty()) {
        all.emplace_back();
    }
    if (all.back() != counters) {
        all.push_back(counters);
    }
    capture_.counterIndexes_.resize(capture_.regions_.size());
    capture_.counterIndexes_.back() = static_cast<std::uint32_t>(all.size() - 1);
}

void CaptureBuilder::markUnknown(const RangeSet& unknown) {
    auto& regions = capture_.regions_;
    auto& indexes = capture_.counterIndexes_;
    // Most free regions are wholly known or unknown, so only the pieces of the others need more room.
    std::vector<Region> pieces;
    for (Region& region : regions) {
        const Range whole = region.range;
        const std::span<const Range> parts = region.isFree() ? unknown.within(whole) : std::span<const Range>();
        Address at = whole.start;
        const auto cutAt = [&](Address end, State state) {
            if (end > at) {
                (at == whole.start ? region : pieces.emplace_back()) = {.range = {at, end}, .state = state};
                at = end;
            }
        };
        for (const Range part : parts) {
            cutAt(part.start, State::Free);
            cutAt(std::min(part.end, whole.end), State::Unknown);
        }
        cutAt(parts.empty() ? at : whole.end, State::Free);
    }
    std::size_t old = regions.size();
    regions.reserve(old + pieces.size());
    regions.resize(old + pieces.size());
    indexes.resize(indexes.empty() ? 0 : regions.size());
    for (std::size_t place = regions.size() - 1; !pieces.empty(); --place) {
        const bool isPiece = pieces.back().range.start > regions[old - 1].range.start;
        regions[place] = isPiece ? pieces.back() : regions[--old];
        if (!indexes.empty()) {
            indexes[place] = isPiece ? 0 : indexes[old];
        }
        pieces.resize(pieces.size() - (isPiece ? 1 : 0));
    }
}

void CaptureBuilder::add(const Module& module) {
    auto& modules = capture_.modules_;
    if (accepts("module", module.range, modules.empty() ? 0 : modules.back().range.end)) {
        modules.push_back(module);
    }
}

void CaptureBuilder::rename(std::size_t region, const Region& named) {
    Region& target = capture_.regions_[region];
    target.role = named.role;
    target.label = named.label;
    target.evidence = named.evidence;
    target.allocationBase = named.allocationBase;
}

Result<CapturePtr> CaptureBuilder::finish() && {
    if (!fault_.empty()) {
        return fail(Cause::BadInput, fault_);
    }
    freeUpTo(capture_.limits().ceiling);
    if (capture_.pages_) {
        capture_.pages_ = pagesInUse(*capture_.pages_);
    }
    if (!capture_.counters_.empty()) {
        capture_.counterIndexes_.resize(capture_.regions_.size());
        capture_.counters_.shrink_to_fit();
    }
    if (capture_.regions_.capacity() > capture_.regions_.size() / 8 * 9) {
        capture_.regions_.shrink_to_fit();
        capture_.counterIndexes_.shrink_to_fit();
    }
    return std::make_shared<Capture>(std::move(capture_));
}

bool CaptureBuilder::accepts(std::string_view what, Range range, Address previousEnd) {
    const char* fault = nullptr;
    if (range.empty()) {
        fault = "is empty";
    } else if (range.start < previousEnd) {
        fault = "overlaps the one before";
    } else if (range.end > capture_.limits().ceiling) {
        fault = "ends past the address space";
    }
    if (fault && fault_.empty()) {
        fault_ = fmt::format("the {} at {:#x}-{:#x} {}", what, range.start, range.end, fault);
    }
    return fault_.empty();
}

void CaptureBuilder::freeUpTo(Address address) {
    auto& regions = capture_.regions_;
    if (end() >= address) {
        return;
    }
    if (!regions.empty() && regions.back().isFree()) {
        regions.back().range.end = address;
    } else {
        const Address start = end();
        regions.emplace_back().range = {start, address};
    }
}

PageSet CaptureBuilder::pagesInUse(const PageSet& pages) const {
    PageSet kept;
    for (const PageRun& run : pages.runs()) {
        for (const Region& region : overlapping<Region>(capture_.regions_, run.range, &Region::range)) {
            kept.add({run.range.intersection(region.range), region.isUsed() ? run.state : PageState{}});
        }
    }
    return kept;
}

Address CaptureBuilder::end() const {
    return capture_.regions_.empty() ? 0 : capture_.regions_.back().range.end;
}

} // namespace fragscope
