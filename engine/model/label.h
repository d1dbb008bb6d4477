#pragma once

#include "engine/model/region.h"

namespace fragscope {

/// What a region's label stands for. Code goes by this, and never reads the label's words.
enum class LabelKind : std::uint8_t {
    /// No rule depends on it.
    Plain,
    Arena,
    DeadStack,
    /// For a source that does not say which threads there are.
    SomeStack,
    GoHeap,
    JavaHeap,
    ControlFlowBitmap,
    /// One of many blocks in a row that have the same shape.
    Run,
    TraceBuffer
};

template <>
inline constexpr std::array enumNames<LabelKind>{
    "plain", "arena", "dead-stack", "some-stack", "go-heap", "java-heap", "control-flow-bitmap", "run", "trace-buffer"};

struct LabelMeaning {
    LabelKind kind = LabelKind::Plain;
    /// Of a run: the shape of each block, such as "8 MiB + guard".
    StringId shape = StringId::None;
};

} // namespace fragscope
