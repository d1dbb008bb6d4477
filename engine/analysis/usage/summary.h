#pragma once

#include "engine/analysis/usage/totals.h"

namespace fragscope {

/// The headline figures. Those about free space are unknown if any part of the map is.
struct Figures {
    /// Of used regions.
    std::size_t regionCount = 0;
    std::size_t moduleCount = 0;
    std::optional<std::uint64_t> mappingCount;
    Bytes used = 0;
    Bytes committed = 0;
    std::optional<Bytes> resident;
    /// With the unusable bytes.
    std::optional<Bytes> free;
    std::optional<Bytes> unusable;
    std::optional<Bytes> largestFree;
    std::optional<Bytes> largestUsable;

    Bytes reserved() const { return used - committed; }
    std::optional<Bytes> usable() const { return free && unusable ? std::optional(*free - *unusable) : std::nullopt; }
    /// 1 - largest usable block / usable free bytes; 0 when nothing is free.
    std::optional<double> fragmentation() const;

    friend bool operator==(const Figures&, const Figures&) = default;
};

struct TypeSummary {
    Type type = Type::Free;
    Totals totals;
    /// Of the allocations, or of the free blocks.
    Bytes largest = 0;
};

struct Summary {
    Figures figures;
    Range largestFreeBlock;
    /// Their sizes add up to the address space. Type::Unknown is there only if some of the space is.
    std::vector<TypeSummary> types;
};

Summary summarize(const Capture& capture);

/// What is known of a capture in a file without loading it.
struct CaptureEntry {
    /// Its place in the file, from 1.
    std::size_t number = 1;
    std::string title;
    std::optional<Timestamp> time;
    /// From a file it has no command line, which can be long and would be held once for each capture.
    Process process;
    Detail detail = Detail::Layout;
    Figures figures;
    /// Which of its file's recordings it is part of, from 1; or 0 if it was taken by itself.
    std::size_t recording = 0;
};

CaptureEntry entryFor(const TitledCapture& titled, std::size_t number);
/// For a caller that has the figures already.
CaptureEntry entryFor(const TitledCapture& titled, std::size_t number, const Figures& figures);

} // namespace fragscope
