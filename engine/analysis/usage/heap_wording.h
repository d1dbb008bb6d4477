#pragma once

#include "engine/base/result.h"
#include "engine/model/heap.h"

namespace fragscope {

/// What the heap holds, and what a trim would give back, in two or three sentences. The heap must be read.
std::string describe(const Heap& heap);

/// Whether its count of blocks means anything.
bool countsBlocks(const Allocator& allocator);

/// One or two sentences, for an allocator that is only recognised.
std::string whyNotRead(const Allocator& allocator);

/// What the search for leaks found, and how sure that is. Leaks must have been looked for.
std::string describeLeaks(const Heap& heap);

/// Sentences that say where the heap's figures are estimates, or are incomplete.
std::vector<std::string> doubtsAbout(const Heap& heap);

/// Why there are no figures, for a heap that is null or not read.
Error whyNoHeap(const Capture& capture, const Heap* heap);

} // namespace fragscope
