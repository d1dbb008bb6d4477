#pragma once

#include "engine/base/range.h"

#include <functional>
#include <string>

namespace fragscope {

/// Bytes that are read piece by piece, so that a dump need not be loaded.
struct ByteSource {
    Bytes size = 0;
    /// Called only for bytes that lie within `size`. It returns fewer bytes if reading fails.
    std::function<std::string(Bytes offset, std::size_t count)> fetch;

    /// Reads up to `count` bytes, and stops at the end of the source.
    std::string read(Bytes offset, Bytes count) const {
        return offset < size ? fetch(offset, std::min(count, size - offset)) : std::string();
    }

    /// `bytes` must outlive the source.
    static ByteSource viewing(std::string_view bytes) {
        return {bytes.size(),
                [bytes](Bytes offset, std::size_t count) { return std::string(bytes.substr(offset, count)); }};
    }
};

} // namespace fragscope
