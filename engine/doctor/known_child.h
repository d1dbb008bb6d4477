#pragma once

#include "engine/base/enum_names.h"
#include "engine/base/result.h"
#include "engine/doctor/own_memory.h"
#include "engine/os/subprocess.h"

#include <iosfwd>

namespace fragscope {

/// The doctor starts its own program twice: once to be scanned, and once to be traced.
enum class ChildRole : std::uint8_t { Scanned, Traced };

template <>
inline constexpr std::array<const char*, 2> enumNames<ChildRole>{"scanned", "traced"};

/// The size of a block that the traced child allocates and keeps.
constexpr Bytes tracedBlockSize = 3'141'632;

/// What the scanned child made, and what the system told it afterwards.
struct ChildsAnswers {
    /// The lower half is reserved, and the upper half writable.
    Range shape;
    Bytes used = 0;
    own_memory::LargestRequest largest;
    std::optional<Bytes> residentInShape;
    Bytes heapInUse = 0;
};

/// The scanned child writes its answers, and then stands still until `in` ends.
Result<void> actAsChild(ChildRole role, std::istream& in, std::ostream& out);

std::vector<std::string> commandFor(ChildRole role);

Result<ChildsAnswers> awaitAnswers(Subprocess& child);

} // namespace fragscope
