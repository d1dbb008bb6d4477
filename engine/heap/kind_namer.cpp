#include "engine/heap/kind_namer.h"

#include "engine/symbols/class_names.h"

#include <bit>

namespace fragscope {
namespace {

/// Up to here each size is a kind of its own, as it often stands for one type. Above it, a doubling has four classes.
constexpr Bytes largestExactSize = 512;
/// Leaves ids for a second allocator's classes, and for every size class.
constexpr std::size_t mostKinds = 30'000;
/// Each distinct pointer into a module costs a few reads.
constexpr std::size_t mostVtablesTried = 200'000;
constexpr std::size_t shortestText = 8;

Range sizeClassOf(Bytes size) {
    if (size <= largestExactSize) {
        return {size, size + 1};
    }
    const Bytes step = std::bit_floor(size) / 4;
    return {alignDown(size, step), alignDown(size, step) + step};
}

bool isText(std::string_view bytes) {
    const std::string_view text = bytes.substr(0, bytes.find('\0'));
    return text.size() >= shortestText && std::ranges::all_of(text, [](char c) {
               return (c >= ' ' && c <= '~') || c == '\n' || c == '\r' || c == '\t';
           });
}

} // namespace

KindId KindList::ofSize(Bytes size) {
    const Range sizes = sizeClassOf(size);
    const auto [entry, isNew] = bySize_.try_emplace(sizes.end, static_cast<KindId>(kinds_.size()));
    if (isNew) {
        kinds_.push_back({.sizes = sizes});
    }
    return entry->second;
}

std::optional<KindId> KindList::ofClass(const std::string& name, KindBasis basis) {
    if (!byClass_.contains(name) && kinds_.size() >= mostKinds) {
        return std::nullopt;
    }
    const auto [entry, isNew] = byClass_.try_emplace(name, static_cast<KindId>(kinds_.size()));
    if (isNew) {
        kinds_.push_back({basis, name});
    }
    return entry->second;
}

KindId KindList::addText() {
    kinds_.push_back({KindBasis::Text});
    return static_cast<KindId>(kinds_.size() - 1);
}

KindNamer::KindNamer(const HeapTarget& target, std::vector<BlockKind>& kinds)
    : target_(target), wordSize_(target.wordSize()), list_(kinds), text_(list_.addText()) {
    std::vector<Range> constants;
    for (const Region& region : target.capture.regions()) {
        if (region.kind == Kind::Image && !isPrivateData(region)) {
            constants.push_back(region.range);
            const Address last =
                std::min((region.range.end - 1) >> filterShift, (region.range.start >> filterShift) + filterSize);
            for (Address part = region.range.start >> filterShift; part <= last; ++part) {
                nearConstants_.set(part % filterSize);
            }
        }
    }
    constants_ = RangeSet(std::move(constants));
}

std::optional<KindId> KindNamer::nameFor(const char* bytes) {
    if (const Address first = wordIn(bytes, wordSize_); nearConstants_[hashOf(first)] && first % wordSize_ == 0) {
        if (const auto kind = classAt(first)) {
            return kind;
        }
    }
    return isText({bytes, bytesSeen}) ? std::optional(text_) : std::nullopt;
}

std::optional<KindId> KindNamer::classAt(Address vtable) {
    if (const auto known = classes_.find(vtable); known != classes_.end()) {
        return known->second;
    }
    if (classes_.size() == mostVtablesTried || constants_.within({vtable, vtable + 1}).empty()) {
        return std::nullopt;
    }
    const auto name = classWithVtable(vtable, wordSize_, target_.memory, target_.moduleFiles);
    return classes_[vtable] = name ? list_.ofClass(*name) : std::nullopt;
}

} // namespace fragscope
