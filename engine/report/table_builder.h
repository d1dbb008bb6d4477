#pragma once

#include "engine/report/table.h"

#include <memory>
#include <numeric>

namespace fragscope {

/// Makes a table with a row for each item of a vector, out of functions of an item.
template <typename Item>
class TableBuilder {
public:
    using Items = std::shared_ptr<const std::vector<Item>>;

    TableBuilder(std::string key, std::string title, Items items) : items_(std::move(items)) {
        table.key = std::move(key);
        table.title = std::move(title);
        table.rowCount = items_->size();
    }
    TableBuilder(std::string key, std::string title, std::vector<Item> items)
        : TableBuilder(std::move(key), std::move(title), std::make_shared<const std::vector<Item>>(std::move(items))) {}

    /// A function of an item, or a member of one, as a function of a row.
    template <typename Getter>
    auto byRow(const Getter& getter) const {
        return [items = items_, getter](std::size_t row) { return std::invoke(getter, (*items)[row]); };
    }

    template <typename Getter>
    void column(std::string key, std::string title, Format format, const Getter& getter, std::string help = {}) {
        table.columns.push_back({std::move(key), std::move(title), format, byRow(getter), std::move(help)});
    }

    /// For items that are one range each.
    template <typename Getter>
    void locateBy(const Getter& rangeOf) {
        table.identity = byRow([rangeOf](const Item& item) { return std::invoke(rangeOf, item).start; });
        table.ranges = byRow([rangeOf](const Item& item) { return std::vector{std::invoke(rangeOf, item)}; });
    }

    /// For items whose ranges are apart, in any order.
    template <typename Getter>
    void findBy(const Getter& getter) {
        const auto rangeOf = byRow(getter);
        auto rows = std::make_shared<std::vector<std::size_t>>(table.rowCount);
        std::iota(rows->begin(), rows->end(), 0);
        std::ranges::sort(*rows, {}, rangeOf);
        table.rowAt = [rows, rangeOf](Address address) {
            const auto found = overlapping<std::size_t>(*rows, {address, address + 1}, rangeOf);
            return found.empty() ? std::nullopt : std::optional(found.front());
        };
    }

    const Items& items() const { return items_; }

    Table table;

private:
    Items items_;
};

} // namespace fragscope
