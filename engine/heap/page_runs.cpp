#include "engine/heap/page_runs.h"

#include <limits>

namespace fragscope {

void PageRunBuilder::add(Range range, PageUse use) {
    const Address firstWhole = std::min(alignUp(range.start, heapPageSize), range.end);
    const Address lastPart = std::max(alignDown(range.end, heapPageSize), firstWhole);
    addToPage({range.start, firstWhole}, use);
    if (firstWhole < lastPart) {
        closePage();
        addRun({firstWhole, lastPart}, use == PageUse::InUse ? heapPageSize : 0, use);
    }
    addToPage({lastPart, range.end}, use);
}

void PageRunBuilder::addToPage(Range part, PageUse use) {
    if (part.empty()) {
        return;
    }
    if (part.end > pageEnd_) {
        closePage();
        pageEnd_ = alignUp(part.end, heapPageSize);
    }
    live_ += use == PageUse::InUse ? part.size() : 0;
    use_ = std::max(use_, use);
}

void PageRunBuilder::closePage() {
    if (live_ > 0 || use_ != PageUse::InUse) {
        addRun({pageEnd_ - heapPageSize, pageEnd_}, live_, live_ > 0 ? PageUse::InUse : use_);
    }
    live_ = 0;
    use_ = PageUse::InUse;
}

void PageRunBuilder::addRun(Range pages, Bytes live, PageUse use) {
    constexpr Bytes longest = std::numeric_limits<std::uint32_t>::max();
    while (!pages.empty()) {
        if (runs_.empty() || runs_.back().range().end != pages.start || runs_.back().live != live ||
            runs_.back().use != use || runs_.back().pageCount == longest) {
            runs_.push_back({pages.start, 0, static_cast<std::uint16_t>(live), use});
        }
        const Bytes count = std::min(pages.size() / heapPageSize, longest - runs_.back().pageCount);
        runs_.back().pageCount += static_cast<std::uint32_t>(count);
        pages.start += count * heapPageSize;
    }
}

} // namespace fragscope
