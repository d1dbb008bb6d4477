#include "engine/scan/linux/page_map.h"

namespace fragscope {
namespace {

using Entry = std::uint64_t;
constexpr Entry presentBit = Entry{1} << 63;
constexpr Entry swappedBit = Entry{1} << 62;
constexpr Entry exclusiveBit = Entry{1} << 56;
constexpr Bytes entriesPerRead = 8192;

} // namespace

PageCounts countPages(const ProcDir& task, Range range, Bytes pageSize) {
    PageCounts counts;
    const auto file = task.open("pagemap");
    const Bytes endPage = range.end / pageSize;
    std::vector<Entry> entries;
    for (Bytes page = range.start / pageSize; file && page < endPage; page += entries.size()) {
        entries.assign(std::min(entriesPerRead, endPage - page), 0);
        if (file->readAt(page * sizeof(Entry), std::as_writable_bytes(std::span(entries))).value_or(0) == 0) {
            break;
        }
        for (const Entry entry : entries) {
            counts.resident += (entry & presentBit) != 0 ? pageSize : 0;
            counts.exclusive += (entry & presentBit) != 0 && (entry & exclusiveBit) != 0 ? pageSize : 0;
            counts.swapped += (entry & swappedBit) != 0 ? pageSize : 0;
        }
    }
    return counts;
}

} // namespace fragscope
