#pragma once

#include <algorithm>
#include <functional>
#include <span>

namespace fragscope {

/// Searches one sorted array repeatedly. Each search first tries the same stride as the last, because the cells of a
/// map advance in even steps. In a large array, nearly all the cost of a search is in cache misses.
class Seeker {
public:
    /// The index of the last item that starts at or before `key`, or else 0. `items` must not be empty.
    template <typename Item, typename Key, typename StartOf>
    std::size_t seek(std::span<const Item> items, Key key, const StartOf& startOf) {
        const auto isPast = [&](const Item& item) { return std::invoke(startOf, item) > key; };
        std::size_t low = std::min(last_ + stride_, items.size() - 1);
        std::size_t high = low + 1;
        for (std::size_t step = 1; low > 0 && isPast(items[low]); step *= 2) {
            high = low;
            low -= std::min(low, step);
        }
        for (std::size_t step = 1; high < items.size() && !isPast(items[high]); step *= 2) {
            low = high;
            high = std::min(high + step, items.size());
        }
        const auto between = items.subspan(low + 1, high - low - 1);
        const std::size_t found = low + (std::ranges::partition_point(between, std::not_fn(isPast)) - between.begin());
        stride_ = found - std::min(found, last_);
        return last_ = found;
    }

private:
    std::size_t last_ = 0;
    std::size_t stride_ = 0;
};

} // namespace fragscope
