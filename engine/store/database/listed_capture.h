#pragma once

#include <cstddef>
#include <optional>

namespace fragscope {

/// A capture in the window's list, as a file remembers it.
struct ListedCapture {
    std::size_t number = 0;
    /// It stays in the list when the timeline moves on.
    bool isPinned = true;
    /// If it was on screen: 0 alone or as A, and 1 as B.
    std::optional<std::size_t> side;

    friend bool operator==(const ListedCapture&, const ListedCapture&) = default;
};

} // namespace fragscope
