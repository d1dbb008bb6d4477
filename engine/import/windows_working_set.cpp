#include "engine/import/windows_working_set.h"

namespace fragscope {
namespace {

// The other bits of a page that is not valid follow another layout, and are not read.
constexpr std::uint64_t valid = 1;
constexpr std::uint64_t shareable = 1 << 15;
constexpr std::uint64_t locked = 1 << 22;
constexpr std::uint64_t large = 1 << 23;

} // namespace

void WorkingSet::add(Range page, std::uint64_t attributes) {
    if ((attributes & valid) == 0) {
        return;
    }
    attributes &= shareable | locked | large;
    if (!runs_.empty() && runs_.back().range.end == page.start && runs_.back().attributes == attributes) {
        runs_.back().range.end = page.end;
    } else {
        runs_.push_back({page, attributes});
    }
}

Counters WorkingSet::countersOf(Range range) const {
    Counters counters;
    for (const Counter counter :
         {Counter::Resident, Counter::Private, Counter::Shared, Counter::Locked, Counter::Huge}) {
        counters.set(counter, 0);
    }
    auto run = std::ranges::upper_bound(runs_, range.start, {}, [](const Run& r) { return r.range.end; });
    for (; run != runs_.end() && run->range.start < range.end; ++run) {
        const Bytes size = run->range.intersection(range).size();
        counters.add(Counter::Resident, size);
        counters.add((run->attributes & shareable) != 0 ? Counter::Shared : Counter::Private, size);
        counters.add(Counter::Locked, (run->attributes & locked) != 0 ? size : 0);
        counters.add(Counter::Huge, (run->attributes & large) != 0 ? size : 0);
    }
    return counters;
}

} // namespace fragscope
