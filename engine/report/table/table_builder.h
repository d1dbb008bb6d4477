#pragma once

#include "engine/report/table/table.h"

#include <memory>
#include <numeric>

namespace fragscope {

/// Makes a table with a row for each item of a vector. Each column is a function of the item.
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

    /// Turns a function of an item, or a pointer to a member, into a function of a row number.
    template <typename Getter>
    auto byRow(const Getter& getter) const {
        return [items = items_, getter](std::size_t row) { return std::invoke(getter, (*items)[row]); };
    }

    template <typename Getter>
    void column(std::string key, std::string title, Format format, const Getter& getter, std::string help = {}) {
        table.columns.push_back({std::move(key), std::move(title), format, byRow(getter), std::move(help)});
    }

    /// Adds the columns "start", "end" and "size".
    template <typename Getter>
    void rangeColumns(const Getter& getter, std::string sizeHelp = {}) {
        const auto rangeOf = [getter](const Item& item) -> Range { return std::invoke(getter, item); };
        column("start", "Start", Format::Hex, [rangeOf](const Item& item) { return rangeOf(item).start; });
        column("end", "End", Format::Hex, [rangeOf](const Item& item) { return rangeOf(item).end; });
        column(
            "size", "Size", Format::Size, [rangeOf](const Item& item) { return rangeOf(item).size(); },
            std::move(sizeHelp));
    }

    /// Sets Table::identity and Table::ranges, for items that cover one range each.
    template <typename Getter>
    void locateBy(const Getter& rangeOf) {
        table.identity = byRow([rangeOf](const Item& item) { return std::invoke(rangeOf, item).start; });
        table.ranges = byRow([rangeOf](const Item& item) { return std::vector{std::invoke(rangeOf, item)}; });
    }

    /// Sets Table::rowAt. The items may be in any order, but their ranges must not overlap.
    template <typename Getter>
    void findBy(const Getter& getter) {
        const auto rangeOf = byRow(getter);
        auto rows = std::make_shared<std::vector<std::size_t>>(table.rowCount);
        std::iota(rows->begin(), rows->end(), 0);
        std::ranges::sort(*rows, {}, rangeOf);
        table.rowAt = [rows, rangeOf](Address address) {
            const auto* const row = itemAt<std::size_t>(*rows, address, rangeOf);
            return row ? std::optional(*row) : std::nullopt;
        };
    }

    const Items& items() const { return items_; }

    Table table;

private:
    Items items_;
};

} // namespace fragscope
