#pragma once

#include "engine/model/heap.h"

namespace fragscope {

/// Turns stretches of a heap, given in address order, into runs of pages.
class PageRunBuilder {
public:
    explicit PageRunBuilder(std::vector<HeapRun>& runs) : runs_(runs) {}

    void addInUse(Range range) {
        if (range.end <= pageEnd_) [[likely]] {
            live_ += range.size();
        } else {
            add(range, PageUse::InUse);
        }
    }

    /// A page that gets several uses is InUse if any byte of it is, and otherwise has the last use in the enumeration.
    void add(Range range, PageUse use);
    /// Adds the last page. Call it once, at the end.
    void finish() { closePage(); }

private:
    void addToPage(Range part, PageUse use);
    void closePage();
    void addRun(Range pages, Bytes live, PageUse use);

    std::vector<HeapRun>& runs_;
    // The page that is being filled.
    Address pageEnd_ = 0;
    Bytes live_ = 0;
    PageUse use_ = PageUse::InUse;
};

} // namespace fragscope
