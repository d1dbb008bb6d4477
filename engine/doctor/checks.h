#pragma once

#include "engine/doctor/known_child.h"
#include "engine/model/capture.h"

namespace fragscope {

/// NotChecked: fragscope or the system gives no answer here, so there is nothing to compare.
enum class CheckResult : std::uint8_t { Agrees, Differs, NotChecked };

template <>
inline constexpr std::array<const char*, 3> enumNames<CheckResult>{"agrees", "differs", "not checked"};

/// One of fragscope's answers, beside the system's own.
struct Checked {
    CheckResult result = CheckResult::NotChecked;
    std::optional<Bytes> ours;
    std::optional<Bytes> systems;
    /// What is wrong or missing, where the figures do not say it.
    std::string note;
};

Checked checkLayout(const Capture& capture, const ChildsAnswers& answers);
Checked checkLargestBlock(const Capture& capture, const ChildsAnswers& answers);
Checked checkWorkingSet(const Capture& capture, const ChildsAnswers& answers);
Checked checkHeap(const Capture& capture, const ChildsAnswers& answers);

/// Traces a command that allocates tracedBlockSize bytes, into a temporary file.
Checked checkTrace(const std::vector<std::string>& command);

} // namespace fragscope
