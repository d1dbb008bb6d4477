#pragma once

#include "engine/import/reading/readers.h"

namespace fragscope::formats {

/// Whether they are possible at all, whatever the file.
Result<void> checkOptions(const ImportOptions& options);

/// Throws if the options leave no room for what is listed up to `highestUsed`.
void requireRoom(const ImportOptions& options, Address highestUsed);

/// The width that the options give or imply.
std::optional<int> chosenBits(const ImportOptions& options);

/// Puts in the ceiling of the options, or else says what had to be inferred.
void settleCeiling(Import& import, CaptureInfo& info, bool bitsStated, bool ceilingStated);

/// Adds a capture to the result, with the free space that lies in `unknown` turned into unknown space.
void addCapture(Import& import, Result<CapturePtr> capture, const RangeSet& unknown);

/// All addresses that are not in the set.
std::vector<Range> outside(const RangeSet& set);

} // namespace fragscope::formats
