#pragma once

#include "engine/os/linux/file_descriptor.h"

#include <array>
#include <condition_variable>
#include <memory>
#include <string_view>
#include <thread>

namespace fragscope {

/// Reads a file from its start, in blocks. If the file has more than one, another thread reads the next blocks while
/// the caller works. That pays for the files of /proc, which the kernel composes on the thread that reads them.
class ReadAhead {
public:
    ReadAhead(const FileDescriptor& file, bool mayStartThread);

    /// Valid until the next call. Empty at the end of the file, after which it must not be called again.
    OrErrno<std::string_view> next();

private:
    static constexpr std::size_t blockSize = 96 * kibibyte;

    struct Block {
        std::array<char, blockSize> room;
        OrErrno<std::string_view> text;
    };

    void fill(Block& block);
    void keepFilling(const std::stop_token& stop);

    const FileDescriptor& file_;
    Bytes offset_ = 0;
    bool hasEnded_ = false;
    std::unique_ptr<std::array<Block, 4>> blocks_ = std::make_unique_for_overwrite<std::array<Block, 4>>();
    std::mutex mutex_;
    std::condition_variable_any changed_;
    /// Counts of blocks. The caller holds the last one that it took.
    std::size_t filled_ = 1;
    std::size_t taken_ = 0;
    std::jthread reader_;
};

} // namespace fragscope
