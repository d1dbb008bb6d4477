#include "engine/analysis/usage/memory_wording.h"

#include "engine/analysis/usage/allocator_words.h"
#include "engine/analysis/usage/coarsening.h"
#include "engine/analysis/usage/holders.h"
#include "engine/analysis/usage/parts.h"
#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"

#include <fmt/format.h>

#include <utility>

namespace fragscope {
namespace {

/// Smaller amounts are not worth a sentence of their own.
constexpr Bytes leastToMention = mebibyte;
constexpr Bytes leastToLeadWith = 16 * mebibyte;

std::string shareOfRam(Bytes part, Bytes resident) {
    if (part >= resident - resident / 20) {
        return fmt::format("{} of the {} in RAM", part == resident ? "All" : "Nearly all", formatSize(resident));
    }
    return fmt::format("{} of the {} in RAM", formatSize(part), formatSize(resident));
}

void addSentence(Lead& lead, const std::string& sentence) {
    lead.detail += (lead.detail.empty() ? "" : " ") + sentence;
}

/// The one holder with nearly all of the part, if there is one and the part is large.
std::optional<HeldAmount> soleHolderOf(Part part, const Capture& capture, const PartSizes& parts, const Heap* heap) {
    if (parts[part] < leastToLeadWith || !capture.hasCounters()) {
        return std::nullopt;
    }
    std::vector<HeldAmount> amounts =
        amountsByHolder(capture, [&](std::size_t region) { return partsOfRegion(capture, region, heap)[part]; });
    return !amounts.empty() && amounts.front().size >= parts[part] - parts[part] / 5
               ? std::optional(std::move(amounts.front()))
               : std::nullopt;
}

Lead leadOnFreeHeap(const PartSizes& parts, const Heap* heap) {
    const Bytes returnable = parts[Part::Returnable];
    Lead lead{fmt::format("{} is free inside {}", shareOfRam(returnable + parts[Part::Pinned], parts.total()),
                          heap ? whereFree(*heap) : "the heap")};
    if (const std::string_view call = heap ? releaseCallOf(*heap) : ""; !call.empty()) {
        lead.detail = fmt::format("{} would give back {}.", call,
                                  returnable == 0 ? "none of it" : formatSize(returnable) + " now");
    }
    if (returnable > 0 && parts[Part::Pinned] >= leastToMention) {
        addSentence(lead, fmt::format("The other {} is pinned.", formatSize(parts[Part::Pinned])));
    }
    return lead;
}

Lead leadOnFiles(const Capture& capture, const PartSizes& parts, const Heap* heap) {
    const auto sole = soleHolderOf(Part::CodeAndFiles, capture, parts, heap);
    Bytes locked = 0;
    for (std::size_t i = 0; i < capture.regions().size(); ++i) {
        locked += capture.regions()[i].ownerIsFile ? capture.counter(i, Counter::Locked).value_or(0) : 0;
    }
    const std::string what =
        sole ? fmt::format("{} is the cache of {}", shareOfRam(sole->size, parts.total()), sole->holder)
             : shareOfRam(parts[Part::CodeAndFiles], parts.total()) + " is cached code and files";
    if (locked >= parts[Part::CodeAndFiles] / 10) {
        return {what, fmt::format("The program has locked {} of it in RAM, so the system cannot drop that.",
                                  formatSize(locked))};
    }
    return {what + ", which can be dropped",
            "The system takes such pages back when it needs the room, and reads them again on demand."};
}

std::string inUseDetail(const PartSizes& parts, const Heap& heap) {
    const auto most = std::ranges::max_element(heap.kinds, {}, [](const BlockKind& kind) { return kind.all.live; });
    std::string detail =
        fmt::format("{} more is free inside {}.", formatSize(parts.insideHeap() - parts[Part::InUse]), whereFree(heap));
    if (most != heap.kinds.end() && most->all.count > 0 && heap.sumsOf(most->allocator).live >= heap.sums().live / 10) {
        detail += fmt::format(R"( The largest kind is "{}", with {} in {}.)", nameOf(*most), formatSize(most->all.live),
                              formatCount(most->all.count, "block"));
    }
    return detail;
}

std::string sentenceOnUnknownUse(const Capture& capture, const PartSizes& parts, const Heap* heap) {
    if (heap != nullptr && heap->basis == HeapBasis::Trace && parts.insideHeap() == 0) {
        return fmt::format("The trace shows {} in use in the heap.", formatSize(heap->sums().live));
    }
    return heap == nullptr && !capture.heap() && capture.traits().hasReadableHeaps()
               ? "It takes a capture with --detail heap to tell how much of it is free."
               : "How much of it is free is not known.";
}

Lead leadOnLargestPart(const Capture& capture, const PartSizes& parts, const Heap* heap) {
    const Part part = parts.largest();
    const std::string share = shareOfRam(parts[part], parts.total());
    const bool isHeapRead = parts.insideHeap() > 0;
    const auto whose = [&] {
        const auto sole = soleHolderOf(part, capture, parts, heap);
        return sole && sole->hasName ? fmt::format("It is mostly {}. ", sole->holder) : std::string();
    };
    const std::string unknownUse = sentenceOnUnknownUse(capture, parts, heap);
    switch (part) {
    case Part::InUse:
        return heap ? Lead{share + " is in use in " + whereInUse(*heap), inUseDetail(parts, *heap)}
                    : Lead{share + " is in use in the heap"};
    case Part::Pinned:
    case Part::Returnable: return leadOnFreeHeap(parts, heap);
    case Part::UnreadHeap: return {share + " is in a heap that was not read", whose() + unknownUse};
    case Part::Unexplained:
        return {share + (isHeapRead ? " is private memory outside the heap" : " is private memory"),
                whose() + unknownUse};
    case Part::Stacks:
        return {share + " is the stacks of threads", "A stack keeps every page that its thread has ever reached."};
    case Part::Globals: return {share + " is the global data of modules", std::string(trimmed(whose()))};
    case Part::LazilyFreed:
        return {share + " is already freed", "The kernel takes it back when it needs the room, so it is no leak."};
    case Part::SharedMemory:
        return {share + " is shared memory",
                whose() + "The system cannot drop it, and frees it when its last user lets go."};
    case Part::CodeAndFiles: break;
    }
    return leadOnFiles(capture, parts, heap);
}

/// The anonymous bytes that other processes map too.
Bytes inheritedBytes(const Capture& capture) {
    Bytes inherited = 0;
    for (std::size_t i = 0; i < capture.regions().size(); ++i) {
        if (const auto own = capture.counter(i, Counter::Private)) {
            inherited += remainderOf(capture.counter(i, Counter::Anonymous).value_or(0), *own);
        }
    }
    return inherited;
}

Lead leadOnResident(const Capture& capture, const Summary& summary, const PartSizes& parts, const Heap* heap) {
    const Readings<Gauge>& readings = summary.readings;
    const Bytes resident = parts.total();
    const auto outweighs = [&](Gauge gauge) { return readings.orZero(gauge) >= std::max(resident, leastToLeadWith); };
    const auto beside = [&](Gauge gauge, std::string_view what) {
        return fmt::format("{} {}, beside the {} in RAM", formatSize(readings.orZero(gauge)), what,
                           formatSize(resident));
    };
    if (outweighs(Gauge::UnmappedShared)) {
        return {beside(Gauge::UnmappedShared, "of shared memory is held open"),
                "It takes RAM too, but it is not mapped, so the resident size does not show it."};
    }
    if (outweighs(Gauge::PageTables)) {
        return {beside(Gauge::PageTables, "goes to page tables"),
                "They take RAM too, but the resident size does not show them."};
    }
    if (outweighs(Gauge::Swapped)) {
        return {beside(Gauge::Swapped, "is swapped out"), leadOnLargestPart(capture, parts, heap).headline + '.'};
    }
    if (const Bytes inherited = inheritedBytes(capture); inherited >= std::max(resident / 2, leastToMention)) {
        return {fmt::format("Only {} of the {} in RAM is this process's alone",
                            formatSize(readings.orZero(Gauge::Unique)), formatSize(resident)),
                fmt::format("{} is still shared since a fork. Its proportional share of all that it maps is {}.",
                            formatSize(inherited), formatSize(readings.orZero(Gauge::Proportional)))};
    }
    const Bytes freeInHeap = parts[Part::Pinned] + parts[Part::Returnable];
    return freeInHeap >= std::max(resident / 3, leastToMention) ? leadOnFreeHeap(parts, heap)
                                                                : leadOnLargestPart(capture, parts, heap);
}

Lead leadOnStatedSummary(const StatedSummary& stated) {
    const bool isByCommit = !stated.categories.empty() && stated.categories.front().committed;
    const Bytes total = isByCommit ? stated.committed : stated.used;
    std::vector<std::string> texts;
    for (const auto& [name, size, committed] : stated.categories) {
        // Native Memory Tracking puts what Unsafe.allocateMemory takes under "Other".
        const char* const gloss = isByCommit && name == "Other" ? " (usually direct buffers)" : "";
        if (const Bytes amount = committed.value_or(size); amount > total / 10 && texts.size() < 3) {
            texts.push_back(fmt::format(
                R"({} is "{}"{})",
                formatShare(static_cast<double>(amount) / static_cast<double>(std::max(total, amount))), name, gloss));
        }
    }
    return {fmt::format("{} is {}", formatSize(total), isByCommit ? "committed" : "reserved or committed"),
            texts.empty() ? "" : fmt::format("Of that, {}.", listInWords(texts))};
}

std::string_view describeChangeIn(Part part, bool isHeapRead) {
    constexpr std::array<std::string_view, enumCount<Part>> phrases{"in use in the heap",
                                                                    "free but pinned in the heap",
                                                                    "free and returnable in the heap",
                                                                    "in a heap that was not read",
                                                                    "private memory",
                                                                    "stacks",
                                                                    "global data",
                                                                    "lazily freed",
                                                                    "shared memory",
                                                                    "cached code and files"};
    return part == Part::Unexplained && isHeapRead ? "private memory outside the heap" : phrases[indexOf(part)];
}

} // namespace

Lead leadOf(const Capture& capture, const Summary& summary, const Heap* heap) {
    const Readings<Gauge>& readings = summary.readings;
    Lead lead;
    if (summary.parts && summary.parts->total() > 0) {
        lead = leadOnResident(capture, summary, *summary.parts, heap);
    } else if (const auto resident = readings[Gauge::Resident]) {
        lead = {formatSize(*resident) + " is in RAM", "The capture does not say where."};
    } else if (const auto& stated = capture.info().statedSummary) {
        lead = leadOnStatedSummary(*stated);
    } else if (const auto proportional = readings[Gauge::Proportional]) {
        lead = {formatSize(*proportional) + " is this process's proportional share of RAM",
                "The source does not give its resident size."};
    } else if (!summary.figures.usedIfKnown()) {
        lead = {"The source shows none of the process's memory"};
    } else {
        lead = {fmt::format("{}{} is committed", summary.figures.knowsLayout() ? "" : "At least ",
                            formatSize(summary.figures.committed)),
                "The capture does not say how much of it is in RAM."};
    }
    if (const Bytes swapped = readings.orZero(Gauge::Swapped);
        swapped >= leastToMention && swapped < std::max(readings.orZero(Gauge::Resident), leastToLeadWith)) {
        addSentence(lead, fmt::format("Another {} is swapped out.", formatSize(swapped)));
    }
    if (const auto room = readings[Gauge::MemoryRoom]) {
        addSentence(lead, fmt::format("{} is left under the memory limit of {}.", formatSize(*room),
                                      formatSize(readings.orZero(Gauge::MemoryLimit))));
    }
    return lead;
}

std::optional<std::array<PartSizes, 2>> comparableParts(const Summary& before, const Summary& after) {
    if (!before.parts || !after.parts) {
        return std::nullopt;
    }
    const Coarsening coarsening(std::array{before.readings, after.readings});
    return std::array{coarsening.applyTo(*before.parts), coarsening.applyTo(*after.parts)};
}

std::optional<Lead> leadOfChange(const Summary& before, const Summary& after, std::optional<Bytes> unshared) {
    const auto was = before.figures.resident;
    const auto is = after.figures.resident;
    if (!was || !is) {
        return std::nullopt;
    }
    const auto changeIn = [&](Gauge gauge) {
        return changeBetween(before.readings[gauge], after.readings[gauge]).value_or(0);
    };
    const std::int64_t net = changeIn(Gauge::Resident);
    Lead lead{net == 0 ? fmt::format("RAM stayed at {}", formatSize(*is))
                       : fmt::format("RAM {} by {} to {}", net > 0 ? "grew" : "shrank", formatSize(std::abs(net)),
                                     formatSize(*is))};
    std::vector<std::pair<std::int64_t, std::string_view>> changes;
    if (const auto parts = comparableParts(before, after)) {
        const auto& [from, to] = *parts;
        for (const Part part : allOf<Part>()) {
            changes.emplace_back(to[part] - from[part], describeChangeIn(part, to.insideHeap() > 0));
        }
        std::ranges::stable_sort(changes, std::greater(), [](const auto& change) { return std::abs(change.first); });
        if (const auto [size, what] = changes.front(); net != 0 && size * (net > 0 ? 1 : -1) > std::abs(net) / 2) {
            lead.headline += fmt::format(", mostly {}", what);
        }
    }
    changes.emplace_back(changeIn(Gauge::Swapped), "swapped out");
    changes.emplace_back(changeIn(Gauge::UnmappedShared), "unmapped shared memory");
    changes.emplace_back(changeIn(Gauge::PageTables), "page tables");
    std::vector<std::string> texts;
    for (const auto& [size, what] : changes) {
        if (std::abs(size) >= std::max<std::int64_t>({std::abs(changes.front().first) / 20, std::abs(net) / 20, 1})) {
            texts.push_back(fmt::format("{} {}", formatSizeChange(size), what));
        }
    }
    lead.detail = texts.empty() ? "" : listInWords(texts) + '.';
    if (const Bytes copied = unshared.value_or(0);
        copied >= leastToMention && std::cmp_greater(copied, std::abs(net))) {
        lead = {fmt::format("{} stopped being shared, and is now this process's alone", formatSize(copied)),
                lead.whole()};
    } else if (copied >= leastToMention) {
        addSentence(lead, fmt::format("{} stopped being shared.", formatSize(copied)));
    }
    return lead;
}

} // namespace fragscope
