#include "engine/trace/ring_reader.h"

#include <algorithm>

namespace fragscope {
namespace {

using hook::Heading;
using hook::RecordType;
using hook::Word;

constexpr Word releaseInterval = 4096;
constexpr Word prefetchDistance = 128;

bool isValid(Heading heading) {
    return heading.type <= RecordType::Stay && indexOf(heading.call) < enumCount<Call>;
}

} // namespace

std::string Record::textAfter(std::size_t numberCount) const {
    const auto words = payload.subspan(std::min(numberCount, payload.size()));
    const std::string_view text(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    return std::string(text.substr(0, text.find('\0')));
}

// Acquires the writer's release of a heading, so that its payload is seen.
inline Word RingReader::wordAt(Word position) const {
    return std::atomic_ref(ring_.words()[position & (wordCount_ - 1)]).load(std::memory_order_acquire);
}

bool RingReader::beginBatch(bool targetHasEnded) {
    batchEnd_ = std::clamp(ring_.head.load(), position_, position_ + wordCount_);
    abandonedBefore_ = targetHasEnded ? batchEnd_ : std::min(ring_.abandonedBefore.load(), batchEnd_);
    return batchEnd_ - position_ >= wordCount_ / 4;
}

/// False if the record there may yet be finished.
bool RingReader::passHole() {
    if (position_ >= abandonedBefore_) {
        return false;
    }
    ++damaged_;
    while (position_ < abandonedBefore_ && !Heading::isAt(wordAt(position_), position_)) {
        ++position_;
    }
    return true;
}

const Record* RingReader::next() {
    while (position_ < batchEnd_) {
        if (position_ >= nextRelease_) {
            ring_.tail.store(position_, std::memory_order_release);
            nextRelease_ = position_ + releaseInterval;
        }
        const Word first = wordAt(position_);
        if (!Heading::isAt(first, position_)) {
            if (passHole()) {
                continue;
            }
            break;
        }
        const std::size_t size = Heading::payloadSizeIn(first);
        for (std::size_t i = 0; i < size; ++i) {
            payload_[i] = wordAt(position_ + 1 + i);
        }
        __builtin_prefetch(&ring_.words()[std::min(position_ + prefetchDistance, batchEnd_) & (wordCount_ - 1)]);
        position_ += 1 + size;
        record_ = {Heading::unpacked(first), {payload_.data(), size}};
        if (isValid(record_.heading)) {
            return &record_;
        }
        ++damaged_;
    }
    ring_.tail.store(position_, std::memory_order_release);
    return nullptr;
}

} // namespace fragscope
