#include "engine/os/linux/file_descriptor.h"

#include <unistd.h>

#include <cerrno>

namespace fragscope {

FileDescriptor::~FileDescriptor() {
    if (descriptor_ >= 0) {
        ::close(descriptor_);
    }
}

OrErrno<std::size_t> FileDescriptor::readAt(Bytes offset, std::span<std::byte> buffer) const {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::pread(descriptor_, buffer.data(), buffer.size(), static_cast<off_t>(offset)));
    if (count < 0) {
        return tl::unexpected(errno);
    }
    return static_cast<std::size_t>(count);
}

} // namespace fragscope
