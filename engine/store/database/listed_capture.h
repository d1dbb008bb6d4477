#pragma once

#include <cstddef>
#include <optional>

namespace fragscope {

/// A capture in the window's list, as a file remembers it.
struct ListedCapture {
    std::size_t number = 0;
    /// A pinned capture stays in the list when the timeline moves on.
    bool isPinned = true;
    /// Set if the capture was on screen: 0 if alone or as side A, and 1 as side B.
    std::optional<std::size_t> side;

    friend bool operator==(const ListedCapture&, const ListedCapture&) = default;
};

} // namespace fragscope
