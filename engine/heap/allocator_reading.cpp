#include "engine/heap/allocator_reading.h"

#include "engine/model/limits.h"

namespace fragscope {
namespace {

/// A span of one of the readings that are merged. Its arena is an index into the merged heap.
struct Claim {
    HeapSpan span;
    const BlockTable* blocks = nullptr;
    KindId firstKind = 0;
};

void copyBlocks(std::vector<Claim> claims, AllocatorReading& into) {
    std::ranges::sort(claims, {}, [](const Claim& claim) { return claim.span.range; });
    SpanWriter writer(into);
    for (const auto& [span, blocks, firstKind] : claims) {
        writer.open(span.range, span.arena);
        for (auto block = blocks->at(span.range.start); block->range.start < span.range.end && !block.atEnd();
             block.next()) {
            writer.add(block->range, block->state,
                       isLive(block->state) ? static_cast<KindId>(firstKind + block->kind) : 0);
        }
        writer.close();
    }
}

} // namespace

AllocatorReading recognisedOnly(AllocatorName name, std::string version, std::string reason) {
    return {{.allocators = {{name, std::move(version), HeapDepth::Recognised, 0, std::move(reason)}}}};
}

HeapSums unplacedSums(Bytes held, Bytes live) {
    return {.held = held, .live = std::min(live, held), .resident = std::nullopt, .pinned = std::nullopt};
}

AllocatorReading merged(std::vector<AllocatorReading> readings) {
    AllocatorReading all;
    Heap& heap = all.heap;
    std::vector<Claim> claims;
    std::vector<Range> claimed;
    std::size_t blockCount = 0;
    for (const AllocatorReading& reading : readings) {
        const RangeSet earlier(claimed);
        for (const auto& [range, arena] : reading.heap.spans) {
            if (earlier.within(range).empty()) {
                claims.push_back(
                    {{range, heap.arenas.size() + arena}, &reading.blocks, static_cast<KindId>(heap.kinds.size())});
                claimed.push_back(range);
            }
        }
        for (const Arena& arena : reading.heap.arenas) {
            heap.arenas.emplace_back(arena).allocator = heap.allocators.size();
        }
        for (const BlockKind& kind : reading.heap.kinds) {
            heap.kinds.emplace_back(kind).allocator = heap.allocators.size();
        }
        heap.allocators.push_back(reading.heap.allocators.front());
        heap.breaks.insert(heap.breaks.end(), reading.heap.breaks.begin(), reading.heap.breaks.end());
        heap.leaks = heap.leaks ? heap.leaks : reading.heap.leaks;
        heap.wasBusy = heap.wasBusy || reading.heap.wasBusy;
        blockCount += reading.blocks.size();
    }
    std::ranges::sort(heap.breaks);
    if (AllocatorReading& first = readings.front(); first.blocks.size() == blockCount) {
        heap.spans = std::move(first.heap.spans);
        all.blocks = std::move(first.blocks);
    } else {
        all.blocks.reserve(blockCount + claims.size());
        copyBlocks(std::move(claims), all);
    }
    std::vector<ReturnRule> rules;
    std::ranges::transform(readings, std::back_inserter(rules), &AllocatorReading::returns);
    all.returns = [rules = std::move(rules), arenas = heap.arenas](Range hole, const HeapSpan& span) {
        const ReturnRule& rule = rules[arenas[span.arena].allocator];
        return rule ? rule(hole, span) : Range();
    };
    return all;
}

bool SpanWriter::open(Range span, std::size_t arena) {
    if (span.empty() || span.start < end_ || span.end > highestCeiling) {
        return false;
    }
    reading_.heap.spans.push_back({span, arena});
    reading_.blocks.extendTo(span.start, BlockState::Outside);
    end_ = span.end;
    return true;
}

void SpanWriter::add(Range block, BlockState state, KindId kind) {
    const Address last = reading_.blocks.end();
    const Address start = std::clamp(block.start, last, end_);
    const Address end = std::clamp(block.end, start, end_);
    if (start > last) {
        append(start - last, BlockState::Free, 0);
    }
    if (end > start) {
        append(end - start, state, kind);
    }
}

void SpanWriter::append(Bytes size, BlockState state, KindId kind) {
    RecentShape& shape = recent_[(size / 8 + Bytes{kind} * 67) % recent_.size()];
    if (shape.size != size || shape.kind != kind) {
        shape = {size, kind, reading_.blocks.shapeFor(size, kind)};
    }
    if (shape.id == BlockTable::rare) {
        reading_.blocks.append(size, state, kind);
    } else {
        reading_.blocks.appendShaped(shape.id, size, state);
    }
}

} // namespace fragscope
