#include "engine/analysis/traces/replay.h"

#include <bit>
#include <utility>

namespace fragscope {
namespace {

/// For these calls the C library maps only private anonymous memory, and the hook does not see it unmapped. Any other
/// kind of memory at those addresses is therefore newer.
bool isInferredFrom(Call call) {
    return call == Call::PthreadCreate || (call >= Call::Malloc && call <= Call::Free);
}

} // namespace

// Returns the mappings that overlapped `range`, as they were before the cut.
std::vector<TracedMapping> MappingReplay::cut(Range range) {
    std::vector<TracedMapping> removed;
    auto next = live_.upper_bound(range.start);
    if (next != live_.begin() && std::prev(next)->second.range.end > range.start) {
        --next;
    }
    while (next != live_.end() && next->first < range.end) {
        TracedMapping part = next->second;
        const Range whole = part.range;
        removed.push_back(part);
        next = live_.erase(next);
        for (const Range rest : {Range{whole.start, range.start}, Range{range.end, whole.end}}) {
            if (!rest.empty()) {
                part.range = rest;
                live_.emplace(rest.start, part);
            }
        }
    }
    return removed;
}

void MappingReplay::apply(const Event& event) {
    const Range range{event.address, event.address + event.size};
    if (event.action == Action::Map && !range.empty()) {
        cut(range);
        live_[range.start] = {range, event.call, event.stack, event.thread, event.time};
    } else if (event.action == Action::Unmap && !range.empty()) {
        released_[event.thread] = cut(range);
    } else if (event.action == Action::Unmap) {
        const auto whole = live_.find(range.start);
        released_[event.thread] = whole == live_.end() ? std::vector<TracedMapping>() : cut(whole->second.range);
    } else if (event.action == Action::KeepMapped) {
        for (const TracedMapping& mapping : std::exchange(released_[event.thread], {})) {
            cut(mapping.range);
            live_[mapping.range.start] = mapping;
        }
    }
}

std::vector<TracedMapping> MappingReplay::liveIn(const Capture& capture, bool keepsLater) const {
    std::vector<TracedMapping> mappings;
    for (const auto& [start, mapping] : live_) {
        if (keepsLater && mapping.time / 1000 >= capture.info().time) {
            mappings.push_back(mapping);
            continue;
        }
        const std::size_t firstPart = mappings.size();
        for (const Region& region : overlapping<Region>(capture.regions(), mapping.range, &Region::range)) {
            if (!region.isUsed() || region.kind == Kind::Image ||
                (region.kind != Kind::Private && isInferredFrom(mapping.call))) {
                continue;
            }
            const Range part = region.range.intersection(mapping.range);
            if (mappings.size() == firstPart || mappings.back().range.end != part.start) {
                mappings.emplace_back(mapping).range = part;
            }
            mappings.back().range.end = part.end;
        }
    }
    return mappings;
}

std::uint32_t HeapReplay::indexOfHeap(Address handle) {
    if (!heaps_.empty() && heaps_.back() == handle && !isDestroyed_.back()) {
        return static_cast<std::uint32_t>(heaps_.size() - 1);
    }
    const auto [entry, isNew] = heapIndexes_.try_emplace(handle, heaps_.size());
    if (isNew) {
        heaps_.push_back(handle);
        isDestroyed_.push_back(false);
    }
    return entry->second;
}

std::size_t HeapReplay::homeOf(Address address) const {
    return address * 0x9e3779b97f4a7c15 >> (64 - std::countr_zero(slots_.size()));
}

std::size_t HeapReplay::slotOf(Address address) const {
    std::size_t slot = homeOf(address);
    while (slots_[slot].address != address && slots_[slot].address != 0) {
        slot = (slot + 1) & (slots_.size() - 1);
    }
    return slot;
}

void HeapReplay::insert(const HeapBlock& block) {
    if (2 * filled_ >= slots_.size()) {
        std::vector<HeapBlock> kept = std::move(slots_);
        std::erase_if(kept, [this](const HeapBlock& each) { return !isLive(each); });
        filled_ = kept.size();
        slots_.assign(std::bit_ceil(4 * filled_ + 1024), {});
        for (const HeapBlock& each : kept) {
            slots_[slotOf(each.address)] = each;
        }
    }
    HeapBlock& slot = slots_[slotOf(block.address)];
    filled_ += slot.address == 0 ? 1 : 0;
    slot = block;
}

// Backward-shift deletion: later entries move back into the gap where they can, so no tombstone is needed.
void HeapReplay::erase(std::size_t slot) {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t next = (slot + 1) & mask; slots_[next].address != 0; next = (next + 1) & mask) {
        if (((next - homeOf(slots_[next].address)) & mask) >= ((next - slot) & mask)) {
            slots_[std::exchange(slot, next)] = slots_[next];
        }
    }
    slots_[slot] = {};
    --filled_;
}

void HeapReplay::apply(const Event& event) {
    if (event.action == Action::Allocate && event.address != 0) {
        HeapBlock block{event.address, event.size, event.stack};
        block.heap = indexOfHeap(event.heap) & 0x7fffffff;
        block.isInferred = event.isInferred ? 1 : 0;
        insert(block);
    } else if (event.action == Action::Free) {
        const std::size_t slot = slotOf(event.address);
        if (event.thread != 0) {
            released_[event.thread] = slots_[slot];
        }
        if (slots_[slot].address != 0) {
            erase(slot);
        }
    } else if (event.action == Action::KeepAllocated) {
        if (const HeapBlock block = std::exchange(released_[event.thread], {}); block.address != 0) {
            insert(block);
        }
    } else if (event.action == Action::DestroyHeap && event.heap == 0) {
        *this = {};
    } else if (event.action == Action::DestroyHeap) {
        isDestroyed_[indexOfHeap(event.heap)] = true;
        heapIndexes_.erase(event.heap);
    }
}

std::vector<HeapBlock> HeapReplay::liveBlocks() const {
    std::vector<HeapBlock> blocks;
    blocks.reserve(filled_);
    std::ranges::copy_if(slots_, std::back_inserter(blocks), [this](const HeapBlock& block) { return isLive(block); });
    std::ranges::sort(blocks, {}, &HeapBlock::address);
    for (std::size_t i = 1; i < blocks.size(); ++i) {
        blocks[i - 1].size = std::min(blocks[i - 1].size, blocks[i].address - blocks[i - 1].address);
    }
    return blocks;
}

} // namespace fragscope
