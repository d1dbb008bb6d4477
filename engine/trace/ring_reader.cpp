#include "engine/trace/ring_reader.h"

#include <algorithm>
#include <utility>

namespace fragscope {
namespace {

using hook::Heading;
using hook::Word;

constexpr Word releaseInterval = 4096;
/// Bounds the cost of a batch, as each batch checks every awaited word again.
constexpr Word mostWordsAwaited = 16384;

} // namespace

std::string Record::textAfter(std::size_t numberCount) const {
    const auto words = payload.subspan(std::min(numberCount, payload.size()));
    const std::string_view text(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    return std::string(text.substr(0, text.find('\0')));
}

bool RingReader::beginBatch(bool targetHasEnded) {
    const Word lastEnd = batchEnd_;
    quickEnd_ = 0;
    batchEnd_ = std::clamp(ring_.head.load(), position_, position_ + wordCount_);
    overdueBefore_ = targetHasEnded ? batchEnd_ : lastEnd;
    targetHasEnded_ = targetHasEnded;
    // This comes after reading the head, so that no record of the batch can depend on one that is still missing.
    collectLateRecords();
    giveUpOldest(std::min(wordCount_ / 8, mostWordsAwaited));
    return batchEnd_ - position_ >= wordCount_ / 4;
}

void RingReader::collectLateRecords() {
    Word recordEnd = 0;
    auto kept = awaited_.begin();
    for (const Word position : awaited_) {
        if (const Word word = wordAt(position); position >= recordEnd && Heading::isAt(word, position)) {
            late_.push_back(position);
            recordEnd = position + 1 + Heading::payloadSizeIn(word);
        }
        if (position < recordEnd) {
            isAwaited(position) = false;
        } else {
            *kept++ = position;
        }
    }
    awaited_.erase(kept, awaited_.end());
}

// Blocked words would otherwise fill the ring of a program that keeps jumping out of the hook.
void RingReader::giveUpOldest(Word wordsToKeep) {
    while (awaited_.size() > wordsToKeep) {
        ++unfinished_;
        for (Word position = awaited_.front(); !awaited_.empty() && awaited_.front() == position; ++position) {
            isAwaited(position) = false;
            awaited_.pop_front();
        }
    }
}

/// Skips a word that starts no finished record. Returns false if the word must wait for the next batch.
bool RingReader::passWord() {
    if (!blocked_.has(position_)) {
        if (position_ >= overdueBefore_) {
            return false;
        }
        awaited_.push_back(position_);
        isAwaited(position_) = true;
        blocked_.flip(position_);
        ++blockedCount_;
        ring_.hasBlockedWords = 1;
    } else if (!isAwaited(position_)) {
        blocked_.flip(position_);
        ring_.hasBlockedWords = --blockedCount_ > 0 ? 1 : 0;
    }
    ++position_;
    return true;
}

const Record* RingReader::nextSlowly() {
    while (!late_.empty()) {
        const Word position = late_.front();
        late_.pop_front();
        if (copyRecord(position, wordAt(position))) {
            return &record_;
        }
    }
    while (position_ < batchEnd_) {
        if (position_ >= nextRelease_) {
            ring_.tail.store(position_, std::memory_order_release);
            nextRelease_ = position_ + releaseInterval;
        }
        const Word first = wordAt(position_);
        if (!Heading::isAt(first, position_)) {
            if (passWord()) {
                continue;
            }
            break;
        }
        quickEnd_ = std::min(batchEnd_, nextRelease_);
        if (takeRecord(first)) {
            return &record_;
        }
    }
    if (targetHasEnded_) {
        giveUpOldest(0);
    }
    ring_.tail.store(position_, std::memory_order_release);
    return nullptr;
}

// Most unfinished records belong to calls that the hook also counts as abandoned, so the two are not added. The hook
// cannot count the calls of a thread that is killed.
std::uint64_t RingReader::lost() const {
    const auto callsLeft = static_cast<std::uint64_t>(std::max<std::int64_t>(ring_.callsLeft, 0));
    return ring_.lost + damaged_ + std::max(unfinished_, callsLeft);
}

} // namespace fragscope
