#include "engine/analysis/findings/checks.h"
#include "engine/analysis/usage/allocator_words.h"
#include "engine/analysis/usage/heap_wording.h"
#include "engine/analysis/usage/holders.h"
#include "engine/analysis/usage/parts.h"

namespace fragscope {
namespace {

/// Memory is worth reporting as unseen from this size on, if it is also a quarter of what is in RAM.
constexpr Bytes leastUnseen = 16 * mebibyte;
constexpr std::size_t mostOwnersListed = 5;

/// The runtime that most likely keeps memory of its own. It also serves a capture that has no heap.
std::optional<AllocatorName> likelyRuntime(const Capture& capture) {
    const auto isGoHeap = [&](const Region& region) {
        return capture.meaningOf(region.label).kind == LabelKind::GoHeap;
    };
    if (std::ranges::any_of(capture.regions(), isGoHeap)) {
        return AllocatorName::Go;
    }
    if (hasModuleStarting(capture, {"libjvm.", "jvm.dll"})) {
        return AllocatorName::HotSpot;
    }
    return hasModuleStarting(capture, {"node", "libnode."}) ? std::optional(AllocatorName::V8) : std::nullopt;
}

Error whyUnseen(const Subject& subject, const Heap* heap) {
    Error recognised{Cause::NotFound};
    for (const Allocator& allocator : heap ? std::span(heap->allocators) : std::span<const Allocator>()) {
        if (allocator.depth == HeapDepth::Recognised || allocator.name == AllocatorName::SegmentHeap) {
            const char* const space = recognised.message.empty() ? "" : " ";
            recognised.message +=
                space + (allocator.depth == HeapDepth::Recognised ? whyNotRead(allocator) : allocator.reason);
            recognised.advice += space + std::string(wordsFor(allocator.name).tool);
        }
    }
    if (!recognised.message.empty()) {
        return recognised;
    }
    const auto runtime = likelyRuntime(subject.capture);
    const std::string onRuntime(runtime ? wordsFor(*runtime).tool : "");
    if (subject.heap != nullptr) {
        return {Cause::NotFound, "It is not in a heap that was read: the program or its runtime manages it by itself.",
                onRuntime.empty() ? R"(Run "fragscope-cli trace" to see which call sites map it.)" : onRuntime};
    }
    Error why = whyNoHeap(subject.capture, heap);
    if (why.cause == Cause::Denied) {
        return {why.cause, "Permission to read the process's memory was denied.", why.message};
    }
    why.advice = onRuntime.empty() || heap == nullptr ? why.advice : onRuntime;
    return why;
}

} // namespace

std::vector<Unseen> findUnseen(const Subject& subject, const Heap* heap) {
    const Capture& capture = subject.capture;
    const Readings<Gauge>& readings = subject.readings;
    // Without pages, a traced heap is seen but cannot be told from the other private memory.
    const Bytes unplaced = subject.heap && !capture.pages() ? subject.heap->sums().held : 0;
    const Bytes total =
        remainderOf(readings.orZero(gaugeOf(Part::UnreadHeap)) + readings.orZero(gaugeOf(Part::Unexplained)), unplaced);
    if (total < std::max(leastUnseen, readings.orZero(Gauge::Resident) / 4)) {
        return {};
    }
    std::vector<HeldAmount> amounts = amountsByHolder(capture, [&](std::size_t region) {
        const PartSizes parts = partsOfRegion(capture, region, subject.heap);
        return parts[Part::UnreadHeap] + parts[Part::Unexplained];
    });
    amounts.resize(unplaced > 0 ? 0 : std::min(amounts.size(), mostOwnersListed));
    std::erase_if(amounts, [&](const HeldAmount& amount) { return amount.size < total / 20; });
    const Error why = whyUnseen(subject, heap);
    std::vector<Unseen> unseen;
    Bytes rest = total;
    for (HeldAmount& amount : amounts) {
        rest = remainderOf(rest, amount.size);
        unseen.push_back(
            {std::move(amount.holder), amount.size, why.message, why.advice, RangeSet(std::move(amount.ranges))});
    }
    if (const Bytes broken = subject.heap ? std::min(rest, subject.heap->sums().unread) : 0; broken >= total / 20) {
        rest -= broken;
        unseen.push_back({"the heap", broken, "Its blocks could not be followed.",
                          R"(Run "fragscope-cli heap" to see where it breaks.)"});
    }
    if (rest >= total / 20) {
        unseen.push_back({unseen.empty() ? "private memory" : "other private memory", rest, why.message, why.advice});
    }
    std::ranges::stable_sort(unseen, std::greater(), &Unseen::resident);
    return unseen;
}

} // namespace fragscope
