#pragma once

#include "engine/analysis/traces/stack_sums.h"

namespace fragscope {

/// Call stacks merged into a tree of functions, in which each is as wide as the memory that it holds.
struct FlameGraph {
    struct Node {
        /// An index into `names`.
        std::uint32_t name = 0;
        std::uint32_t depth = 0;
        /// Its stacks are `stackCount` in a row of `stacks`.
        std::uint32_t firstStack = 0;
        std::uint32_t stackCount = 0;
        /// The bytes that it covers, of the root's.
        Range extent;
        std::uint64_t count = 0;
    };

    std::vector<std::string> names;
    /// Siblings are in alphabetical order, so that a function keeps its place from one moment to the next.
    std::vector<StackSum> stacks;
    /// Each comes before its children. The first is the root, which stands for everything.
    std::vector<Node> nodes;

    std::span<const StackSum> stacksOf(const Node& node) const {
        return std::span(stacks).subspan(node.firstStack, node.stackCount);
    }
    /// For each node, whether it holds any of these stacks.
    std::vector<bool> nodesHolding(std::span<const StackId> wanted) const;
};

enum class FlameRoot : std::uint8_t {
    /// main and the threads' functions are next to the root.
    Outermost,
    /// The call sites are, and their callers follow. This also merges stacks that were cut off for their depth.
    CallSite
};

FlameGraph flameGraphOf(const TracedMoment& moment, FlameRoot root);

} // namespace fragscope
