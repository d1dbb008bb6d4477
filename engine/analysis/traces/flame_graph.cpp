#include "engine/analysis/traces/flame_graph.h"

#include <unordered_set>

namespace fragscope {
namespace {

using NamePath = std::vector<std::uint32_t>;

/// Fills in the graph's names, and returns those of each site's frames.
std::vector<NamePath> numberNames(const Stacks& stacks, FlameGraph& graph) {
    graph.names = {"All", "unattributed"};
    std::map<std::string, std::uint32_t> ids;
    for (const std::vector<Frame>& frames : stacks.sites) {
        std::ranges::for_each(frames, [&](const Frame& frame) { ids.try_emplace(shortNameOf(frame)); });
    }
    for (auto& [name, id] : ids) {
        id = static_cast<std::uint32_t>(graph.names.size());
        graph.names.push_back(name);
    }
    std::vector<NamePath> bySite;
    for (const std::vector<Frame>& frames : stacks.sites) {
        std::ranges::transform(frames, std::back_inserter(bySite.emplace_back()),
                               [&](const Frame& frame) { return ids.at(shortNameOf(frame)); });
    }
    return bySite;
}

NamePath namePathOf(const TracedMoment& moment, std::span<const NamePath> bySite, StackId stack, FlameRoot root) {
    const Stacks& stacks = moment.trace->stacks;
    const Frame* const callSite = moment.blame.frameOf(stack);
    NamePath path;
    for (const SiteId site : stacks.sitesOf(stack)) {
        for (std::size_t i = 0; i < bySite[site].size(); ++i) {
            if (root == FlameRoot::Outermost || !path.empty() || &stacks.sites[site][i] == callSite) {
                path.push_back(bySite[site][i]);
            }
        }
    }
    if (root == FlameRoot::Outermost) {
        std::ranges::reverse(path);
    }
    return path.empty() ? NamePath{1} : path;
}

} // namespace

std::vector<bool> FlameGraph::nodesHolding(std::span<const StackId> wanted) const {
    const std::unordered_set<StackId> set(wanted.begin(), wanted.end());
    std::vector<std::size_t> wantedBefore{0};
    for (const StackSum& sum : stacks) {
        wantedBefore.push_back(wantedBefore.back() + set.count(sum.stack));
    }
    std::vector<bool> holds;
    holds.reserve(nodes.size());
    for (const Node& node : nodes) {
        holds.push_back(wantedBefore[node.firstStack + node.stackCount] > wantedBefore[node.firstStack]);
    }
    return holds;
}

FlameGraph flameGraphOf(const TracedMoment& moment, FlameRoot root) {
    FlameGraph graph{.nodes = {{}}};
    const std::vector<NamePath> bySite = numberNames(moment.trace->stacks, graph);
    std::vector<std::pair<NamePath, StackSum>> paths;
    for (const StackSum& sum : sumsByStack(moment)) {
        paths.emplace_back(namePathOf(moment, bySite, sum.stack, root), sum);
    }
    std::ranges::stable_sort(paths, {}, &std::pair<NamePath, StackSum>::first);
    // The nodes of the last path, from the root on.
    std::vector<std::size_t> open{0};
    for (const auto& [path, sum] : paths) {
        std::size_t shared = 0;
        while (shared < path.size() && shared + 1 < open.size() && graph.nodes[open[shared + 1]].name == path[shared]) {
            ++shared;
        }
        open.resize(shared + 1);
        const Bytes start = graph.nodes.front().extent.end;
        for (const std::uint32_t name : std::span(path).subspan(shared)) {
            graph.nodes.push_back({name,
                                   static_cast<std::uint32_t>(open.size()),
                                   static_cast<std::uint32_t>(graph.stacks.size()),
                                   0,
                                   {start, start}});
            open.push_back(graph.nodes.size() - 1);
        }
        for (const std::size_t index : open) {
            FlameGraph::Node& node = graph.nodes[index];
            ++node.stackCount;
            node.extent.end += sum.size;
            node.count += sum.count;
        }
        graph.stacks.push_back(sum);
    }
    return graph;
}

} // namespace fragscope
