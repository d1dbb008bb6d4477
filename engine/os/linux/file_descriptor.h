#pragma once

#include "engine/base/range.h"

#include <tl/expected.hpp>

#include <utility>

namespace fragscope {

/// A value, or the errno that says why there is none.
template <typename T>
using OrErrno = tl::expected<T, int>;

class FileDescriptor {
public:
    explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
    FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    FileDescriptor& operator=(FileDescriptor&& other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~FileDescriptor();

    int get() const { return descriptor_; }
    /// Makes a single read, which may be short. Returns 0 at the end of the file.
    OrErrno<std::size_t> readAt(Bytes offset, std::span<std::byte> buffer) const;

private:
    int descriptor_;
};

} // namespace fragscope
