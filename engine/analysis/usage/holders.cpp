#include "engine/analysis/usage/holders.h"

#include "engine/analysis/usage/file_families.h"
#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"

#include <fmt/format.h>

#include <utility>

namespace fragscope {
namespace {

constexpr std::size_t mostHolders = 3;
/// A holder is not mentioned if the largest holds over this many times as much.
constexpr Bytes leastPartOfLargest = 10;

/// Rewords a label, which names one block, for a sentence about all the blocks with that label.
std::string inSentence(LabelKind kind, Role role, const std::string& label) {
    switch (kind) {
    case LabelKind::DeadStack: return "stacks with no live thread";
    case LabelKind::Arena: return "glibc arenas";
    case LabelKind::SomeStack: return "thread stacks";
    case LabelKind::GoHeap:
    case LabelKind::JavaHeap:
    case LabelKind::ControlFlowBitmap: return "the " + label;
    default: return role == Role::Heap ? "the " + label : label;
    }
}

/// The name of a used region's holding, such as "libc.so.6" or "the stacks of live threads".
std::string holderOf(const Capture& capture, const FileFamilies& families, const Region& region) {
    const std::string& label = capture.text(region.label);
    if (region.threadId != 0) {
        return "the stacks of live threads";
    }
    if (region.ownerIsFile) {
        return families.of(region).name;
    }
    // Runs with the same shape count as one holder, whatever their lengths.
    const auto [kind, shape] = capture.meaningOf(region.label);
    if (kind == LabelKind::Run) {
        return "repeats of " + capture.text(shape);
    }
    if (region.isGuess()) {
        return "what looks like " + inSentence(kind, region.role, label);
    }
    if (!label.empty() || region.owner != StringId::None) {
        return label.empty() ? std::string(plainOwner(capture.text(region.owner))) : label;
    }
    if (region.state == State::Reserved) {
        return "reservations with nothing in them";
    }
    return region.kind == Kind::Private ? "private memory" : "shareable memory";
}

} // namespace

std::string countedName(const std::string& name, const Holding& holding) {
    return holding.fileCount > 1 ? formatCount(static_cast<std::int64_t>(holding.fileCount)) + ' ' + name : name;
}

Holdings holdingsOf(const Capture& capture, const RegionFilter& counts) {
    const FileFamilies families(capture);
    Holdings holdings;
    std::pair<const Holding*, Address> previous;
    for (std::size_t i = 0; i < capture.regions().size(); ++i) {
        const Region& region = capture.regions()[i];
        if (region.isUsed() && (!counts || counts(i))) {
            Holding& holding = holdings[holderOf(capture, families, region)];
            const std::pair<const Holding*, Address> block(&holding, region.allocationBase);
            holding.size += region.range.size();
            holding.committed += region.state == State::Committed ? region.range.size() : 0;
            holding.blocks += std::exchange(previous, block) != block ? 1 : 0;
            holding.fileCount = region.ownerIsFile ? families.of(region).fileCount : 1;
            holding.ranges.push_back(region.range);
        }
    }
    return holdings;
}

Holders mainHolders(const Capture& capture, const RegionFilter& counts, Measure measure) {
    using Holder = const Holdings::value_type*;
    const Holdings holdings = holdingsOf(capture, counts);
    const auto amountOf = [measure](Holder holder) {
        return measure == Measure::Size ? holder->second.size : Bytes{holder->second.blocks};
    };
    std::vector<Holder> ranked;
    std::ranges::transform(holdings, std::back_inserter(ranked), [](const auto& entry) { return &entry; });
    std::ranges::stable_sort(ranked, std::greater(), amountOf);

    std::vector<std::string> texts;
    std::vector<Range> ranges;
    Bytes total = 0;
    Bytes named = 0;
    for (const Holder holder : ranked) {
        const auto& [name, holding] = *holder;
        total += amountOf(holder);
        if (texts.size() < mostHolders && amountOf(holder) >= amountOf(ranked.front()) / leastPartOfLargest) {
            named += amountOf(holder);
            texts.push_back(
                fmt::format("{} ({}{})", countedName(name, holding), formatSize(holding.size),
                            holding.blocks > holding.fileCount ? " in " + formatCount(holding.blocks, "block") : ""));
            std::ranges::copy(holding.ranges, std::back_inserter(ranges));
        }
    }
    if (named < total - named) {
        return {formatCount(ranked.size(), "different owner") + ", none of which has much of it"};
    }
    return {texts.empty() ? "nothing" : listInWords(texts), RangeSet(std::move(ranges))};
}

std::vector<HeldAmount> amountsByHolder(const Capture& capture, const std::function<Bytes(std::size_t)>& amountOf) {
    const FileFamilies families(capture);
    std::map<std::string, HeldAmount> byHolder;
    for (std::size_t i = 0; i < capture.regions().size(); ++i) {
        const Region& region = capture.regions()[i];
        if (const Bytes size = region.isUsed() ? amountOf(i) : 0; size > 0) {
            HeldAmount& amount = byHolder[holderOf(capture, families, region)];
            amount.size += size;
            amount.hasName =
                region.label != StringId::None || (region.owner != StringId::None && region.role != Role::Heap);
            amount.ranges.push_back(region.range);
        }
    }
    std::vector<HeldAmount> amounts;
    amounts.reserve(byHolder.size());
    for (auto& [holder, amount] : byHolder) {
        amounts.push_back({holder, amount.size, std::move(amount.ranges), amount.hasName});
    }
    std::ranges::stable_sort(amounts, std::greater(), &HeldAmount::size);
    return amounts;
}

Holders mainHolders(std::span<const HeldAmount> amounts) {
    std::vector<std::string> texts;
    std::vector<Range> ranges;
    for (const HeldAmount& amount : amounts) {
        if (texts.size() < mostHolders && amount.size >= amounts.front().size / leastPartOfLargest) {
            texts.push_back(fmt::format("{} ({})", amount.holder, formatSize(amount.size)));
            std::ranges::copy(amount.ranges, std::back_inserter(ranges));
        }
    }
    return {texts.empty() ? "nothing" : listInWords(texts), RangeSet(std::move(ranges))};
}

} // namespace fragscope
