#pragma once

#include "engine/model/region.h"

namespace fragscope {

/// What a region's label means. Code must test this, and never the label's text.
enum class LabelKind : std::uint8_t {
    /// No rule depends on it.
    Plain,
    Arena,
    DeadStack,
    /// A thread's stack, where the source does not say whether the thread is still alive.
    SomeStack,
    GoHeap,
    JavaHeap,
    ControlFlowBitmap,
    /// One of many blocks in a row that have the same shape.
    Run,
    TraceBuffer,
    /// The stack of a thread that has a name.
    NamedStack
};

template <>
inline constexpr std::array<const char*, 10> enumNames<LabelKind>{
    "plain", "arena",        "dead-stack", "some-stack", "go-heap", "java-heap", "control-flow-bitmap",
    "run",   "trace-buffer", "named-stack"};

struct LabelMeaning {
    LabelKind kind = LabelKind::Plain;
    /// For LabelKind::Run, the shape of each block, such as "8 MiB + guard". For NamedStack, the thread's name.
    StringId subject = StringId::None;
};

} // namespace fragscope
