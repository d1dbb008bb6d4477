#include "engine/model/block_table.h"

#include <algorithm>

namespace fragscope {
namespace {

/// Larger blocks are too few for their own entries to matter, and their many sizes would use up the shapes.
constexpr Bytes largestShape = 16 * kibibyte;

} // namespace

BlockTable::Cursor::Cursor(const BlockTable& table, std::size_t checkpoint)
    : table_(&table), index_(checkpoint * blocksPerCheckpoint) {
    const Checkpoint from = table.checkpoints_.empty() ? Checkpoint() : table.checkpoints_[checkpoint];
    nextRare_ = from.nextRare;
    load(from.start);
}

void BlockTable::Cursor::seek(Address address) {
    const std::vector<Checkpoint>& checkpoints = table_->checkpoints_;
    if (const std::size_t far = index_ / blocksPerCheckpoint + 2;
        far < checkpoints.size() && checkpoints[far].start <= address) {
        *this = {*table_, table_->checkpointBefore(address)};
    }
    while (block_.range.end <= address && !atEnd()) {
        next();
    }
}

void BlockTable::reserve(std::size_t blocks) {
    codes_.reserve(blocks);
    checkpoints_.reserve(blocks / blocksPerCheckpoint);
}

BlockTable::ShapeId BlockTable::shapeFor(Bytes size, KindId kind) {
    if (size > largestShape) {
        return rare;
    }
    const std::uint64_t key = size << 16 | kind;
    if (const auto known = shapeIds_.find(key); known != shapeIds_.end()) {
        return known->second;
    }
    if (shapes_.size() > shapeMask) {
        return rare;
    }
    shapes_.push_back({static_cast<std::uint32_t>(size), kind});
    return shapeIds_[key] = static_cast<ShapeId>(shapes_.size() - 1);
}

void BlockTable::append(Bytes size, BlockState state, KindId kind) {
    const ShapeId shape = shapeFor(size, kind);
    appendShaped(shape, size, state);
    if (shape == rare) {
        rares_.push_back({size, kind});
    }
}

void BlockTable::extendTo(Address address, BlockState state) {
    if (address > end_) {
        append(address - end_, state);
    }
}

std::size_t BlockTable::checkpointBefore(Address address) const {
    const auto after = std::ranges::upper_bound(checkpoints_, address, {}, &Checkpoint::start);
    return after == checkpoints_.begin() ? 0 : static_cast<std::size_t>(after - checkpoints_.begin()) - 1;
}

BlockTable::Cursor BlockTable::at(Address address) const {
    Cursor cursor(*this, checkpointBefore(address));
    cursor.seek(address);
    return cursor;
}

BlockTable::Cursor BlockTable::atIndex(std::size_t index) const {
    Cursor cursor(*this, index / blocksPerCheckpoint);
    while (cursor.index() < index) {
        cursor.next();
    }
    return cursor;
}

Range BlockTable::holeAt(Address address) const {
    Cursor cursor = at(address);
    if (cursor->state != BlockState::Free) {
        return {};
    }
    std::size_t first = cursor.index();
    while (first > 0 && stateAt(first - 1) == BlockState::Free) {
        --first;
    }
    while (cursor->state == BlockState::Free) {
        cursor.next();
    }
    return {atIndex(first)->range.start, cursor->range.start};
}

} // namespace fragscope
