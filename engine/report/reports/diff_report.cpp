#include "engine/report/reports/diff_report.h"

#include "engine/analysis/usage/groups.h"
#include "engine/analysis/usage/memory_wording.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"
#include "engine/report/table/table_builder.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

int digitsFor(const Diff& diff) {
    return std::max(addressDigits(diff.before->limits().space()), addressDigits(diff.after->limits().space()));
}

struct Subject {
    const Capture& capture;
    const Region& region;
};

/// The region that a change is about, from the capture that contains it.
Subject subjectOf(const Diff& diff, const RangeChange& change) {
    const bool gone = change.kind == RangeChangeKind::Removed;
    const Capture& capture = gone ? *diff.before : *diff.after;
    const std::size_t first = gone ? change.before : change.after;
    const bool whole = gone || change.kind == RangeChangeKind::Added;
    return {capture, capture.regions()[whole ? mainRegionOf(capture, capture.regionsIn(change.range)) : first]};
}

std::string accessText(const Region& region) {
    return region.protection && region.state == State::Committed ? formatProtection(*region.protection)
                                                                 : std::string(nameOf(region.state));
}

Cell detailOf(const Diff& diff, const RangeChange& change) {
    const Region& was = diff.before->regions()[change.before];
    const Region& is = diff.after->regions()[change.after];
    if (change.kind == RangeChangeKind::Resized) {
        return fmt::format("{} to {}", formatSize(was.range.size()), formatSize(is.range.size()));
    }
    return change.kind == RangeChangeKind::Reprotected ? fmt::format("{} to {}", accessText(was), accessText(is))
                                                       : Cell();
}

Cell startOf(Range range) {
    return range.empty() ? Cell() : range.start;
}

template <typename Item, typename Predicate>
std::optional<std::size_t> positionOf(const std::vector<Item>& items, Predicate predicate) {
    const auto found = std::ranges::find_if(items, predicate);
    return found == items.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - items.begin()));
}

} // namespace

Table rangeChangeTable(const DiffPtr& diff) {
    using Item = const RangeChange&;
    TableBuilder<RangeChange> rows("changes", "Ranges", {diff, &diff->changes});
    const auto ofSubject = [diff](auto getter) {
        return [diff, getter](Item c) {
            const Subject subject = subjectOf(*diff, c);
            return getter(subject.capture, subject.region);
        };
    };
    rows.column("change", "Change", Format::Text, [](Item c) { return nameOf(c.kind); });
    rows.rangeColumns(&RangeChange::range, "For a resize, the part gained or lost");
    rows.column("delta_bytes", "Used", Format::SizeChange, &RangeChange::delta, "The change in used address space");
    rows.column("detail", "Detail", Format::Text, [diff](Item c) { return detailOf(*diff, c); });
    rows.column("name", "Name", Format::Text, ofSubject(blockName));
    rows.column("owner", "Owner", Format::Path, ofSubject(ownerGroup));
    rows.locateBy(&RangeChange::range);
    rows.table.brief = {"change", "start", "end", "size", "detail", "owner"};
    rows.table.addressDigits = digitsFor(*diff);
    rows.table.identity = rows.byRow([](Item c) { return c.range.start + indexOf(c.kind); });
    rows.table.type = rows.byRow(ofSubject([](const Capture&, const Region& region) { return typeOf(region); }));
    rows.table.rowAt = [diff](Address address) -> std::optional<std::size_t> {
        const auto after = std::ranges::upper_bound(diff->changes, address, {}, [](Item c) { return c.range.start; });
        const bool found = after != diff->changes.begin() && std::prev(after)->range.contains(address);
        return found ? std::optional(after - diff->changes.begin() - 1) : std::nullopt;
    };
    return rows.table;
}

Table ownerChangeTable(const DiffPtr& diff) {
    using Item = const OwnerChange&;
    TableBuilder<OwnerChange> rows("owners", "Owners", {diff, &diff->owners});
    rows.column("owner", "Owner", Format::Path, &OwnerChange::owner, "A file, or the role of anonymous memory");
    rows.column("delta_bytes", "Size", Format::SizeChange, &OwnerChange::sizeDelta);
    rows.column("committed_delta_bytes", "Committed", Format::SizeChange, &OwnerChange::committedDelta,
                "Shows growth inside a reservation, whose size stays the same");
    rows.column("resident_delta_bytes", "Resident", Format::SizeChange, &OwnerChange::residentDelta);
    rows.column("before_bytes", "Before", Format::Size, [](Item o) { return o.before.size; });
    rows.column("after_bytes", "After", Format::Size, [](Item o) { return o.after.size; });
    rows.column("unique_delta_bytes", "Unique", Format::SizeChange, &OwnerChange::uniqueDelta,
                "The change in resident pages that no other process maps");
    rows.column("unshared_bytes", "Unshared", Format::Size, &OwnerChange::unshared,
                "Resident pages that were shared, and are now this process's alone");
    rows.table.brief = {"delta_bytes", "committed_delta_bytes", "resident_delta_bytes", "owner"};
    if (diff->unshared > 0U) {
        rows.table.brief.insert(rows.table.brief.end() - 1, "unshared_bytes");
    }
    rows.table.identity = rows.byRow([](Item o) { return std::hash<std::string>()(o.owner); });
    rows.table.type = rows.byRow(&OwnerChange::type);
    const auto index = std::make_shared<OwnerIndex>();
    index->add(*diff->before);
    index->add(*diff->after);
    rows.table.ranges = rows.byRow([index](Item o) { return index->rangesOf(o.owner); });
    rows.table.rowAt = [diff](Address address) -> std::optional<std::size_t> {
        for (const Capture* const capture : {diff->after.get(), diff->before.get()}) {
            if (const Region& region = capture->regionHolding(address); region.isUsed()) {
                return positionOf(diff->owners, [&](Item o) { return o.owner == ownerGroup(*capture, region); });
            }
        }
        return std::nullopt;
    };
    return rows.table;
}

Table moduleChangeTable(const DiffPtr& diff) {
    using Item = const ModuleChange&;
    TableBuilder<ModuleChange> rows("modules", "Modules", {diff, &diff->modules});
    rows.column("change", "Change", Format::Text, [](Item m) { return nameOf(m.kind); });
    rows.column("name", "Name", Format::Text,
                [os = diff->after->process().os](Item m) { return fileName(m.path, os); });
    rows.column("path", "Path", Format::Path, &ModuleChange::path);
    rows.column("old_start", "Was at", Format::Hex, [](Item m) { return startOf(m.before); });
    rows.column("start", "Is at", Format::Hex, [](Item m) { return startOf(m.after); });
    rows.column("size", "Size", Format::Size, [](Item m) { return (m.after.empty() ? m.before : m.after).size(); });
    rows.table.brief = {"change", "old_start", "start", "size", "path"};
    rows.table.addressDigits = digitsFor(*diff);
    rows.table.identity = rows.byRow([](Item m) { return std::hash<std::string>()(m.path) + m.after.start; });
    rows.table.type = [](std::size_t) { return Type::Image; };
    rows.table.ranges = rows.byRow([](Item m) { return std::vector{m.before, m.after}; });
    rows.table.rowAt = [diff](Address address) {
        return positionOf(diff->modules,
                          [=](Item m) { return m.before.contains(address) || m.after.contains(address); });
    };
    return rows.table;
}

Report diffReport(const DiffPtr& diff, const Summary& before, const Summary& after) {
    const auto change = [&](const char* key, const char* title, Gauge gauge) {
        return Field{key, title, Format::SizeChange, changeBetween(before.readings[gauge], after.readings[gauge])};
    };
    Report report{.fields = {{"compared_by", "Compared by", Format::Text, nameOf(diff->comparison)},
                             {"added_bytes", "Added", Format::Size, diff->added},
                             {"removed_bytes", "Removed", Format::Size, diff->removed},
                             change("committed_delta_bytes", "Committed", Gauge::Committed),
                             change("resident_delta_bytes", "Resident", Gauge::Resident),
                             change("proportional_delta_bytes", "  proportional", Gauge::Proportional),
                             change("unique_delta_bytes", "  unique", Gauge::Unique),
                             {"unshared_bytes", "  no longer shared", Format::Size, diff->unshared},
                             change("swapped_delta_bytes", "Swapped", Gauge::Swapped),
                             change("largest_usable_delta_bytes", "Largest usable block", Gauge::LargestUsable)},
                  .tables = {rangeChangeTable(diff), ownerChangeTable(diff), moduleChangeTable(diff)}};
    if (const auto lead = leadOfChange(before, after, diff->unshared)) {
        report.heading = lead->whole();
    }
    if (diff->comparison == Comparison::ByOwner) {
        std::swap(report.tables[0], report.tables[1]);
    }
    return report;
}

} // namespace fragscope
