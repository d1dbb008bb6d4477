#include "engine/analysis/traces/stack_sums.h"

#include <ranges>
#include <unordered_set>

namespace fragscope {
namespace {

template <typename Visitor>
void visitHoldings(const TracedMoment& moment, const Visitor& visit) {
    if (moment.heap) {
        std::ranges::for_each(moment.heap->blocks, [&](const HeapBlock& block) { visit(block.stack, block.range()); });
    } else {
        std::ranges::for_each(moment.mappings, [&](const TracedMapping& each) { visit(each.stack, each.range); });
    }
}

} // namespace

std::vector<StackSum> sumsByStack(const TracedMoment& moment) {
    std::vector<StackSum> sums(moment.trace->stacks.ends.size());
    visitHoldings(moment, [&](StackId stack, Range range) {
        StackSum& sum = sums[stack < sums.size() ? stack : 0];
        sum = {stack < sums.size() ? stack : 0, sum.size + range.size(), sum.count + 1};
    });
    std::erase_if(sums, [](const StackSum& sum) { return sum.count == 0; });
    return sums;
}

RangeSet rangesOfStacks(const TracedMoment& moment, std::span<const StackSum> stacks) {
    std::unordered_set<StackId> wanted;
    std::ranges::transform(stacks, std::inserter(wanted, wanted.end()), &StackSum::stack);
    std::vector<Range> ranges;
    visitHoldings(moment, [&](StackId stack, Range range) {
        if (wanted.contains(stack)) {
            ranges.push_back(range);
        }
    });
    return RangeSet(std::move(ranges));
}

std::string shortNameOf(const Frame& frame) {
    return frame.function.empty() ? describe(frame) : frame.function;
}

std::vector<std::string> pathOf(const Trace& trace, StackId stack) {
    const std::vector<Frame> frames = trace.stacks.framesOf(stack);
    std::vector<std::string> path;
    std::ranges::transform(std::views::reverse(frames), std::back_inserter(path), shortNameOf);
    return path.empty() ? std::vector<std::string>{"unattributed"} : path;
}

} // namespace fragscope
