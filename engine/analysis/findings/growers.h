#pragma once

#include "engine/analysis/findings/growth.h"

namespace fragscope {

/// What was found to grow: a sentence or two, and where.
struct Growing {
    std::string text;
    std::vector<Range> ranges;
    std::string advice;
};

/// This many more blocks are growth, however small they are.
constexpr std::size_t leastMoreBlocks = 100;

/// Whose memory grew, and whether it is in use or free. Uses the first and the last of the most detailed captures.
Result<Growing> explainFootprint(std::span<const CaptureEntry> entries, const CaptureLoader& load, bool isHeapTraced);

/// The holdings whose addresses keep growing: by `least` in size or in committed bytes, or in blocks. The text is empty
/// if there is none.
Result<Growing> findAddressGrowth(std::span<const CaptureEntry> entries, const CaptureLoader& load, Bytes least);

} // namespace fragscope
