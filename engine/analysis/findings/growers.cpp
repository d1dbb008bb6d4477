#include "engine/analysis/findings/growers.h"

#include "engine/analysis/diff/heap_diff.h"
#include "engine/analysis/findings/trend.h"
#include "engine/analysis/usage/allocator_words.h"
#include "engine/analysis/usage/holders.h"
#include "engine/analysis/usage/parts.h"
#include "engine/base/text.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

constexpr std::size_t mostLoaded = 9;
constexpr std::size_t mostNamed = 3;

Growing growthInsideHeap(const HeapDiff& heaps) {
    const std::int64_t free = heaps.freeInRamDelta.value_or(0);
    if (free > heaps.liveDelta) {
        return {fmt::format(
                    "It is mostly free memory inside {} ({}, and {} in use), so this is fragmentation and not a leak.",
                    whereFree(*heaps.after), formatSizeChange(free), formatSizeChange(heaps.liveDelta)),
                {},
                R"(Run "fragscope-cli heap" to see what pins it, and what can be given back.)"};
    }
    const std::string kind = heaps.kinds.empty()
                                 ? ""
                                 : fmt::format(R"(, most of all the kind "{}" ({}))", heaps.kinds.front().name,
                                               formatSizeChange(heaps.kinds.front().delta()));
    return {
        fmt::format("It is mostly in use in {} ({}, and {} free){}.", whereInUse(*heaps.after),
                    formatSizeChange(heaps.liveDelta), formatSizeChange(free), kind),
        {},
        R"(Look for what keeps those blocks. "fragscope-cli heap --leaks" finds the ones that nothing points to, and "fragscope-cli trace --heap" their call sites.)"};
}

/// Whose memory grew between two captures that have counters. The text starts with the list of holders.
/// `growing` is what follows them if the captures have no heaps.
Growing ownerOfGrowth(const Capture& first, const Capture& last, Growing growing) {
    const auto heldIn = [](const Capture& capture) {
        return amountsByHolder(capture, [&](std::size_t i) {
            const PartSizes parts = partsOfRegion(capture, i, nullptr);
            return parts.total() - parts[Part::CodeAndFiles] - parts[Part::LazilyFreed] +
                   capture.counter(i, Counter::Swapped).value_or(0);
        });
    };
    std::map<std::string, Bytes> before;
    for (const HeldAmount& amount : heldIn(first)) {
        before[amount.holder] = amount.size;
    }
    std::vector<HeldAmount> gains = heldIn(last);
    const auto gainIn = [&](Total total) {
        return remainderOf(last.info().memory.totals.orZero(total), first.info().memory.totals.orZero(total));
    };
    gains.push_back({"open memfds and files on tmpfs", gainIn(Total::UnmappedShared)});
    gains.push_back({"page tables", gainIn(Total::PageTables)});
    Bytes gain = 0;
    for (HeldAmount& amount : gains) {
        amount.size = remainderOf(amount.size, before[amount.holder]);
        gain += amount.size;
    }
    std::ranges::stable_sort(gains, std::greater(), &HeldAmount::size);
    const Holders holders = mainHolders(gains);
    if (const auto heaps = diffHeaps(first, nullptr, last, nullptr)) {
        growing = heaps->liveDelta + heaps->freeInRamDelta.value_or(0) > static_cast<std::int64_t>(gain / 2)
                      ? growthInsideHeap(*heaps)
                      : Growing{"It is not in a heap that was read, so only the program knows whether it is in use.",
                                {},
                                R"(Run "fragscope-cli trace" to see which call site maps it.)"};
    }
    growing.text = fmt::format("{}. {}", holders.text, growing.text);
    growing.ranges.assign(holders.ranges.ranges().begin(), holders.ranges.ranges().end());
    return growing;
}

} // namespace

Result<Growing> explainFootprint(std::span<const CaptureEntry> entries, const CaptureLoader& load, bool isHeapTraced) {
    const Growing inTrace{"The trace has the calls behind it.",
                          {},
                          fmt::format(R"(Run "fragscope-cli diff FILE@{} FILE@{}" to see which call sites gained.)",
                                      entries.front().number, entries.back().number)};
    const Growing unread{"Its heap was not read, so whether that is in use or free is not known.",
                         {},
                         "Record with --detail heap to tell a leak from fragmentation."};
    for (const Detail least : {Detail::Heap, Detail::Counters}) {
        const auto isDetailed = [least](const CaptureEntry& entry) { return entry.detail >= least; };
        const auto first = std::ranges::find_if(entries, isDetailed);
        const auto last = std::ranges::find_if(entries.rbegin(), entries.rend(), isDetailed);
        if (first == entries.end() || last->number == first->number) {
            continue;
        }
        return load(*first).and_then([&](const CapturePtr& from) {
            return load(*last).map([&](const CapturePtr& to) {
                Growing growing = ownerOfGrowth(*from, *to, isHeapTraced ? inTrace : unread);
                const bool isWhole = first == entries.begin() && last == entries.rbegin();
                growing.text =
                    (isWhole ? std::string("The growth is in ")
                             : fmt::format("From capture {} to {}, the growth is in ", first->number, last->number)) +
                    growing.text;
                return growing;
            });
        });
    }
    return isHeapTraced ? inTrace
                        : Growing{"The captures have no counters, so whose it is is not known.",
                                  {},
                                  "Record with --detail heap to see whose it is, and whether it is in use or free."};
}

Result<Growing> findAddressGrowth(std::span<const CaptureEntry> entries, const CaptureLoader& load, Bytes least) {
    const std::size_t count = std::min(entries.size(), mostLoaded);
    std::vector<Holdings> moments;
    for (std::size_t i = 0; i < count; ++i) {
        const auto capture = load(entries[i * (entries.size() - 1) / (count - 1)]);
        if (!capture) {
            return fail(capture.error());
        }
        moments.push_back(holdingsOf(**capture));
    }
    std::vector<std::pair<Bytes, Growing>> growers;
    for (const auto& named : moments.back()) {
        const auto gainIn = [&](auto Holding::* figure, std::uint64_t leastGain) {
            std::vector<TrendPoint> course;
            for (const Holdings& moment : moments) {
                const auto found = moment.find(named.first);
                course.push_back({0, found == moment.end() ? 0 : found->second.*figure});
            }
            return keepsGrowing(course, leastGain) ? remainderOf(course.back().value, course.front().value) : 0;
        };
        const Bytes gain = std::max(gainIn(&Holding::size, 1), gainIn(&Holding::committed, 1));
        const std::size_t blocks = gainIn(&Holding::blocks, 2);
        if (gain >= least || blocks >= leastMoreBlocks) {
            growers.emplace_back(gain, Growing{fmt::format("{} (by {}{})", named.first, formatSize(gain),
                                                           blocks > 0 ? " and " + formatCount(blocks, "block") : ""),
                                               named.second.ranges});
        }
    }
    std::ranges::stable_sort(growers, std::greater(), [](const auto& grower) { return grower.first; });
    std::vector<std::string> texts;
    Growing all{.advice = "Compare the first capture with the last to see the new ranges, and look for what allocates "
                          "them and never frees."};
    for (const auto& [gain, grower] : std::span(growers).first(std::min(growers.size(), mostNamed))) {
        texts.push_back(grower.text);
        std::ranges::copy(grower.ranges, std::back_inserter(all.ranges));
    }
    all.text = texts.empty() ? "" : fmt::format("What kept growing in size is {}.", listInWords(texts));
    return all;
}

} // namespace fragscope
