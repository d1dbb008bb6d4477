#pragma once

#include "engine/analysis/usage/totals.h"
#include "engine/report/table/table_builder.h"

namespace fragscope {

/// The columns that every table of sums has.
template <typename Item, typename Getter>
void addTotalsColumns(TableBuilder<Item>& rows, const Getter& totalsOf) {
    const auto field = [totalsOf](auto Totals::* member) {
        return [totalsOf, member](const Item& item) { return Cell(std::invoke(totalsOf, item).*member); };
    };
    rows.column("size", "Size", Format::Size, field(&Totals::size), "Address space taken, reserved or committed");
    rows.column("committed_bytes", "Committed", Format::Size, field(&Totals::committed),
                "Ready for use, not only reserved. On Linux, mapped with some access");
    rows.column("private_committed_bytes", "Private", Format::Size, field(&Totals::privateCommit),
                "Committed, and this process's alone once written");
    rows.column("resident_bytes", "Resident", Format::Size, field(&Totals::resident),
                "The working set: in physical memory");
    rows.column("block_count", "Blocks", Format::Count, field(&Totals::regions), "Runs of pages that are alike");
}

} // namespace fragscope
