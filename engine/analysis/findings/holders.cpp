#include "engine/analysis/findings/holders.h"

#include "engine/analysis/names.h"
#include "engine/model/naming.h"
#include "engine/model/units.h"

#include <fmt/core.h>

#include <map>

namespace fragscope {
namespace {

constexpr std::size_t mostHolders = 3;
/// One that holds less than this part of what the largest holds is not worth the words.
constexpr Bytes leastPartOfLargest = 10;

/// Between the count and the shape in the label of a run.
constexpr std::string_view shapeMark = " x ";

struct Holder {
    std::string_view name;
    bool isGuess = false;
    Bytes size = 0;
    std::size_t allocations = 0;
    std::optional<Address> lastBase;
    std::vector<Range> ranges;
};

std::string_view holderOf(const Capture& capture, const Region& region) {
    if (region.threadId != 0) {
        return "the stacks of live threads";
    }
    if (region.ownerIsFile) {
        return fileName(capture.text(region.owner), capture.process().os);
    }
    // Runs of one shape go together, whatever their lengths.
    if (const std::string_view label = capture.text(region.label); label.starts_with(labels::runPrefix)) {
        return label.substr(std::min(label.find(shapeMark), label.size()));
    }
    for (const StringId name : {region.label, region.owner}) {
        if (name != StringId::None) {
            return capture.text(name);
        }
    }
    if (region.state == State::Reserved) {
        return "reservations with nothing in them";
    }
    return region.kind == Kind::Private ? "private memory" : "shareable memory";
}

std::string describe(const Holder& holder) {
    const std::string name = holder.name.starts_with(shapeMark)
                                 ? fmt::format("repeats of {}", holder.name.substr(shapeMark.size()))
                                 : std::string(holder.name);
    return fmt::format("{}{} ({}{})", name, holder.isGuess ? "?" : "", formatSize(holder.size),
                       holder.allocations > 1 ? " in " + formatCount(holder.allocations, "block") : "");
}

} // namespace

Holders mainHolders(const Capture& capture, const std::function<bool(std::size_t)>& counts, Measure measure) {
    std::map<std::string_view, Holder> byName;
    for (std::size_t i = 0; i < capture.regions().size(); ++i) {
        const Region& region = capture.regions()[i];
        if (region.isUsed() && (!counts || counts(i))) {
            const std::string_view name = holderOf(capture, region);
            Holder& holder = byName.try_emplace(name, Holder{name, region.isGuess()}).first->second;
            holder.size += region.range.size();
            holder.allocations +=
                std::exchange(holder.lastBase, region.allocationBase) != region.allocationBase ? 1 : 0;
            holder.ranges.push_back(region.range);
        }
    }
    std::vector<const Holder*> ranked;
    std::ranges::transform(byName, std::back_inserter(ranked), [](const auto& entry) { return &entry.second; });
    const auto amountOf = [measure](const Holder* holder) {
        return measure == Measure::Size ? holder->size : Bytes{holder->allocations};
    };
    std::ranges::stable_sort(ranked, std::greater(), amountOf);

    std::vector<std::string> texts;
    std::vector<Range> ranges;
    for (const Holder* const holder : ranked) {
        if (texts.size() < mostHolders && amountOf(holder) >= amountOf(ranked.front()) / leastPartOfLargest) {
            texts.push_back(describe(*holder));
            std::ranges::copy(holder->ranges, std::back_inserter(ranges));
        }
    }
    return {texts.empty() ? "nothing" : listInWords(texts), RangeSet(std::move(ranges))};
}

std::string listInWords(std::span<const std::string> items) {
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (i > 0) {
            text += i + 1 == items.size() ? " and " : ", ";
        }
        text += items[i];
    }
    return text;
}

} // namespace fragscope
