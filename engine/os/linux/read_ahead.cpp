#include "engine/os/linux/read_ahead.h"

namespace fragscope {

ReadAhead::ReadAhead(const FileDescriptor& file, bool mayStartThread) : file_(file) {
    fill(blocks_->front());
    try {
        if (mayStartThread && blocks_->front().text && !hasEnded_) {
            reader_ = std::jthread([this](const std::stop_token& stop) { keepFilling(stop); });
        }
    } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch): a machine out of threads needs looking at too
    }
}

void ReadAhead::fill(Block& block) {
    // The kernel hands over about a page at a time.
    std::size_t size = 0;
    while (size < blockSize && !hasEnded_) {
        const auto count = file_.readAt(offset_, std::as_writable_bytes(std::span(block.room).subspan(size)));
        if (!count) {
            block.text = tl::unexpected(count.error());
            return;
        }
        size += *count;
        offset_ += *count;
        hasEnded_ = *count == 0;
    }
    block.text = std::string_view(block.room.data(), size);
}

void ReadAhead::keepFilling(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return filled_ + 1 < taken_ + blocks_->size(); }) &&
           !stop.stop_requested()) {
        Block& block = (*blocks_)[filled_ % blocks_->size()];
        lock.unlock();
        fill(block);
        const bool isLast = !block.text || block.text->empty();
        lock.lock();
        ++filled_;
        changed_.notify_all();
        if (isLast) {
            return;
        }
    }
}

OrErrno<std::string_view> ReadAhead::next() {
    if (!reader_.joinable()) {
        if (taken_++ > 0) {
            fill(blocks_->front());
        }
        return blocks_->front().text;
    }
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return filled_ > taken_; });
    changed_.notify_all();
    return (*blocks_)[taken_++ % blocks_->size()].text;
}

} // namespace fragscope
