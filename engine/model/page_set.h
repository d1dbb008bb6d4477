#pragma once

#include "engine/base/range.h"

namespace fragscope {

/// Where a page's contents are. The default is a page that has none yet, or whose place the system does not tell.
struct PageState {
    bool resident : 1 = false;
    bool swapped : 1 = false;
    /// It belongs to a file or to shared memory, so other processes can map the same page.
    bool shareable : 1 = false;
    bool huge : 1 = false;
    bool locked : 1 = false;

    friend constexpr bool operator==(const PageState&, const PageState&) = default;
};

struct PageRun {
    Range range;
    PageState state;

    friend bool operator==(const PageRun&, const PageRun&) = default;
};

/// The pages that are resident or swapped, as runs, so that its size follows them and not the address space.
class PageSet {
public:
    /// Runs come in address order. What overlaps an earlier one is dropped, as is a run with the default state.
    void add(PageRun run);

    std::span<const PageRun> runs() const { return runs_; }
    /// The runs that overlap `window`, whole.
    std::span<const PageRun> within(Range window) const;
    PageState stateAt(Address address) const;

    friend bool operator==(const PageSet&, const PageSet&) = default;

private:
    std::vector<PageRun> runs_;
};

} // namespace fragscope
