#pragma once

#include "engine/model/capture.h"

namespace fragscope {

// How much more each of the system's limits allows, whatever the free blocks are. Nothing if the limit is absent
// or unknown.

std::optional<Bytes> roomUnderAddressLimit(const Capture& capture);
std::optional<Bytes> roomUnderDataLimit(const Capture& capture);
std::optional<Bytes> roomUnderCommitLimit(const Capture& capture);

/// What counts against the data limit: private writable memory, apart from the main stack.
bool countsAsData(const Region& region);

/// The capture's own limit; or the kernel's default, unless the count of mappings shows that it was raised.
std::optional<std::uint64_t> mappingLimitOf(const Capture& capture);

} // namespace fragscope
