#include "engine/analysis/usage/heap_wording.h"

#include "engine/analysis/usage/allocator_words.h"
#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

std::string describeTrim(const Heap& heap, const HeapSums& sums) {
    if (!sums.returnable || !sums.pinned) {
        return {};
    }
    const char* const about = heap.isEstimate ? "about " : "";
    const std::string_view call = releaseCallOf(heap);
    if (call.empty() || (sums.returnable < mebibyte && sums.pinned >= 16 * mebibyte && heap.allocators.size() > 1)) {
        return fmt::format(" {}{} is free and still in RAM, inside {}.", heap.isEstimate ? "About " : "",
                           formatSize(sums.freeInRam().value_or(0)), whereFree(heap));
    }
    return fmt::format(" {} would give back {}, and {}{} more is free but pinned in RAM.", call,
                       sums.returnable == 0U ? "nothing" : about + formatSize(*sums.returnable), about,
                       formatSize(*sums.pinned));
}

/// Empty unless there is a JVM.
std::string describeJvm(const Heap& heap) {
    std::vector<std::string> texts;
    for (const auto& [allocator, role, start, sums] : heap.arenas) {
        if (heap.allocators[allocator].name == AllocatorName::HotSpot) {
            const char* const name = role == ArenaRole::Metaspace ? "metaspace" : "code cache";
            texts.push_back(fmt::format("{} of {} in the {}", formatSize(sums.live), formatSize(sums.held),
                                        role == ArenaRole::JavaHeap ? "Java heap" : name));
        }
    }
    return texts.empty() ? "" : fmt::format(" The JVM uses {}.", listInWords(texts));
}

void addDoubtsOnAllocators(const Heap& heap, std::vector<std::string>& doubts) {
    Bytes unplaced = 0;
    for (const Arena& arena : heap.arenas) {
        unplaced += heap.basis == HeapBasis::Read && !arena.sums.pinned ? arena.sums.held : 0;
    }
    if (unplaced > 0 && heap.sums().pinned) {
        doubts.push_back(fmt::format(
            "{} that is held has no known addresses, so it is in neither the resident nor the pinned bytes.",
            formatSize(unplaced)));
    }
    for (const Allocator& allocator : heap.allocators) {
        if (allocator.depth == HeapDepth::Recognised) {
            doubts.push_back(whyNotRead(allocator));
        } else if (!allocator.reason.empty()) {
            doubts.push_back(allocator.reason);
        } else if (allocator.name == AllocatorName::Jemalloc) {
            doubts.emplace_back("The blocks in jemalloc's thread caches count as in use, as in its own statistics.");
        }
        if (allocator.name == AllocatorName::HotSpot && allocator.depth != HeapDepth::Recognised) {
            doubts.emplace_back("In the Java heap, objects that await collection count as in use. The JVM updates the "
                                "size of its metaspace only at a collection.");
        }
    }
}

std::string describeBreaks(const Heap& heap) {
    const HeapBreak& first = heap.breaks.front();
    const std::string others = heap.breaks.size() > 1 ? fmt::format(" It also breaks in {}.",
                                                                    formatCount(heap.breaks.size() - 1, "other place"))
                                                      : "";
    return first.place == BreakPlace::Chain
               ? fmt::format("The heap looks corrupt: its chain of blocks breaks at the header at {}. Look for an "
                             "overflow of the block just below it.{}",
                             formatAddress(first.address), others)
               : fmt::format("The heap looks corrupt: one of malloc's lists breaks at the link at {}, so some free "
                             "blocks may count as in use. Look for a double free, or a write after free.{}",
                             formatAddress(first.address), others);
}

} // namespace

std::string describe(const Heap& heap) {
    const HeapSums sums = heap.sums();
    if (!sums.knowsUse()) {
        return fmt::format("The heap holds {}. How much of it is in use is not known.", formatSize(sums.held));
    }
    const bool hasOnlyBlocks = std::ranges::all_of(
        heap.arenas, [&](const Arena& arena) { return countsBlocks(heap.allocators[arena.allocator]); });
    return fmt::format("{} is in use{}, of {} that the heap holds.{}{}", formatSize(sums.live),
                       hasOnlyBlocks ? " in " + formatCount(sums.blockCount, "block") : "", formatSize(sums.held),
                       describeJvm(heap), describeTrim(heap, sums));
}

bool countsBlocks(const Allocator& allocator) {
    return allocator.depth == HeapDepth::Blocks || allocator.name == AllocatorName::Jemalloc;
}

std::string whyNotRead(const Allocator& allocator) {
    return fmt::format("fragscope recognises {}, and did not look inside.{}{}", wordsFor(allocator.name).name,
                       allocator.reason.empty() ? "" : " ", allocator.reason);
}

std::string describeLeaks(const Heap& heap) {
    const BlockSums leaked = heap.leaked();
    const LeakSearch search = heap.leaks.value_or(LeakSearch());
    if (leaked.count == 0) {
        return "Something points to every block from malloc. A block that is still referred to, and never used again, "
               "is not found this way.";
    }
    const std::string found =
        fmt::format("Nothing points to {} in {}.", formatSize(leaked.live), formatCount(leaked.count, "block"));
    if (search.unreadRoots > 0) {
        return fmt::format("{} This is not sure: {} that may hold pointers is swapped out or not in the dump.", found,
                           formatSize(search.unreadRoots));
    }
    if (!heap.leaksAreSure()) {
        return found + " This is not sure, since part of the heap could not be read.";
    }
    if (!heap.isEstimate) {
        return found + " Two passes over the running process agree, so this is likely. But a pointer is not seen if it "
                       "is only in a register, or is stored in a disguised form.";
    }
    return fmt::format("{} This is likely. But a dump lacks {}the pointers that only the kernel holds, as for epoll, "
                       "and a pointer is not seen if it is stored in a disguised form.",
                       found, search.knowsRegisters ? "" : "the registers and ");
}

std::vector<std::string> doubtsAbout(const Heap& heap) {
    std::vector<std::string> doubts;
    const HeapSums sums = heap.sums();
    if (!heap.breaks.empty()) {
        doubts.push_back(describeBreaks(heap));
    }
    if (sums.unread > 0) {
        doubts.push_back(fmt::format("{} of the heap could not be read, and counts as neither in use nor free.",
                                     formatSize(sums.unread)));
    }
    addDoubtsOnAllocators(heap, doubts);
    if (heap.wasBusy) {
        doubts.push_back(fmt::format("The process changed its heap while it was being read. The passes over it were up "
                                     "to {} apart on what is in use.",
                                     formatSize(heap.spread)));
    }
    if (heap.basis == HeapBasis::Trace) {
        doubts.emplace_back(
            "A trace knows the sizes that were asked for, so the allocator's headers and rounding count as free.");
    } else if (heap.isEstimate) {
        doubts.emplace_back(
            "A dump does not say which pages were in RAM. The returnable and pinned bytes are estimates, "
            "which take every free page that holds anything but zeros to be in RAM.");
    }
    return doubts;
}

Error whyNoHeap(const Capture& capture, const Heap* heap) {
    const std::vector<Warning>& warnings = capture.info().warnings;
    if (const auto denial = std::ranges::find(warnings, WarningCode::HeapDenied, &Warning::code);
        denial != warnings.end()) {
        return {Cause::Denied, denial->text};
    }
    if (!capture.traits().hasReadableHeaps()) {
        return {Cause::NotFound, "The source does not show the inside of any heap.",
                capture.process().os == Os::MacOs ? R"(On macOS, "heap PID" and "leaks PID" look inside.)" : ""};
    }
    if (!heap) {
        return {Cause::BadInput, "The capture has no heap.",
                "A heap is read from a live process or a dump, and is saved with --detail heap."};
    }
    if (!heap->allocators.empty()) {
        return {Cause::NotFound, whyNotRead(heap->allocators.front()),
                std::string(wordsFor(heap->allocators.front().name).tool)};
    }
    if (capture.traits().hasSystemHeaps) {
        return {Cause::NotFound,
                "No Windows heap of a known layout was found. Wine's heaps are not read, and a dump needs all of the "
                "process's memory.",
                "A trace with --heap shows the blocks of any heap."};
    }
    return {Cause::NotFound,
            "No heap of glibc's malloc was found. The process uses another allocator, or has not called malloc.",
            "A trace with --heap shows the blocks of any malloc."};
}

} // namespace fragscope
