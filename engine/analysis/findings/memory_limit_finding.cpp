#include "engine/analysis/findings/checks.h"
#include "engine/analysis/usage/allocator_words.h"
#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

using Amounts = std::initializer_list<std::pair<Bytes, std::string_view>>;

/// "12 MiB of this and 3 MiB of that", without the amounts that are tiny beside the limit.
std::string listAmounts(Amounts amounts, Bytes limit) {
    std::vector<std::string> texts;
    for (const auto& [size, what] : amounts) {
        if (size > limit / 200) {
            texts.push_back(fmt::format("{} {}", formatSize(size), what));
        }
    }
    return listInWords(texts);
}

std::string sentenceWith(std::string_view start, const std::string& list) {
    return list.empty() ? "" : fmt::format(" {} {}.", start, list);
}

std::string describeCharge(const Readings<GroupFigure>& figures, Bytes limit) {
    using enum GroupFigure;
    const Bytes lazilyFreed = figures.orZero(LazilyFreed);
    return sentenceWith("That is", listAmounts({{figures.orZero(Anonymous), "anonymous"},
                                                {figures.orZero(FileCache), "file cache"},
                                                {figures.orZero(SharedMemory), "shared memory"},
                                                {figures.orZero(Kernel), "kernel memory"}},
                                               limit)) +
           sentenceWith("The room includes", listAmounts({{remainderOf(figures.orZero(Reclaimable), lazilyFreed),
                                                           "of cache that the kernel can drop"},
                                                          {lazilyFreed, "of lazily freed pages"},
                                                          {figures.orZero(SwapRoom), "of swap"}},
                                                         limit));
}

std::string describeOthers(const MemoryGroup& group, const Subject& subject) {
    const auto count = group.figures[GroupFigure::OtherProcesses];
    if (!count || *count == 0) {
        return count ? " No other process is in the group." : "";
    }
    std::vector<std::string> texts;
    texts.reserve(group.others.size());
    for (const GroupMember& other : group.others) {
        texts.push_back(fmt::format("{} has {}", withPid(other.name, other.pid), formatSize(other.resident)));
    }
    return fmt::format(
        " This process has {} in RAM. Of {} in the group, {}.", formatSize(subject.figures.resident.value_or(0)),
        *count == 1 ? "the one other" : fmt::format("the {} others", formatCount(static_cast<std::int64_t>(*count))),
        listInWords(texts));
}

std::string describeEvents(const Readings<GroupFigure>& figures) {
    std::vector<std::string> texts;
    for (const auto& [figure, what] : {std::pair(GroupFigure::Kills, "killed a process"),
                                       {GroupFigure::Throttles, "throttled the group"},
                                       {GroupFigure::LimitHits, "had to reclaim at the limit"}}) {
        if (const std::uint64_t count = figures.orZero(figure); count > 0) {
            texts.push_back(fmt::format("{} {}", what, count == 1 ? "once" : formatCount(count, "time")));
        }
    }
    return sentenceWith("So far the kernel has", listInWords(texts));
}

std::string adviceOnLimit(const MemoryGroup& group, const Subject& subject, Bytes limit) {
    const Readings<Gauge>& readings = subject.readings;
    const bool trims =
        subject.heap == nullptr || releaseCallOf(*subject.heap) == wordsFor(AllocatorName::Glibc).release;
    const std::string spare = listAmounts(
        {{readings.orZero(gaugeOf(Part::Returnable)), trims ? "with malloc_trim(0)" : "by purging jemalloc's arenas"},
         {readings.orZero(Gauge::UnmappedShared), "by closing its memfds and files on tmpfs"}},
        limit);
    const char* const raise = group.kind == GroupKind::Job
                                  ? "Raise the job's memory limit, or use less."
                                  : "Raise the limit (docker --memory, resources.limits.memory in Kubernetes, "
                                    "MemoryMax= or MemoryHigh= in a systemd unit), or use less.";
    return spare.empty() ? raise : fmt::format("This process could give back {}. {}", spare, raise);
}

} // namespace

std::optional<Finding> checkMemoryLimit(const Subject& subject) {
    using enum GroupFigure;
    const auto& group = subject.capture.info().memory.group;
    if (!group || !group->figures[Charged]) {
        return std::nullopt;
    }
    const Readings<GroupFigure>& figures = group->figures;
    const Bytes throttleLimit = figures[ThrottleLimit].value_or(unlimited);
    const Bytes limit = std::min(group->limit().value_or(unlimited), throttleLimit);
    // A group that reads files always fills its limit with cache, and that is healthy.
    const Bytes held = remainderOf(figures.orZero(Charged), figures.orZero(Reclaimable));
    const bool isNear = held >= limit - limit / 5;
    if (limit == unlimited || (!isNear && figures.orZero(Kills) == 0)) {
        return std::nullopt;
    }
    const bool isJob = group->kind == GroupKind::Job;
    const std::string name = isJob ? "The job" : std::string(trimmed("The cgroup " + group->path));
    std::string text = group->limit() ? fmt::format("{} has a memory limit of {}, and {} is left before {}.", name,
                                                    formatSize(group->limit().value_or(0)),
                                                    formatSize(subject.readings.orZero(Gauge::MemoryRoom)),
                                                    isJob ? "commits fail" : "the kernel kills a process")
                                      : name + " has no limit that kills.";
    if (throttleLimit == limit && throttleLimit != group->limit()) {
        text += fmt::format(" It is slowed down above {} (memory.high).", formatSize(throttleLimit));
    }
    text += fmt::format(" It is charged {}.", formatSize(figures.orZero(Charged))) + describeCharge(figures, limit) +
            describeOthers(*group, subject) + describeEvents(figures);
    if (!isJob && !figures[Reclaimable]) {
        text += " The source does not say how much of that is cache, which the kernel would drop first.";
    }
    if (!isJob && subject.failure != nullptr) {
        text += " This limit kills, and refuses no call, so it did not make the request fail.";
    }
    return Finding{FindingId::MemoryLimit, isNear ? "Near the memory limit" : "The memory limit has killed a process",
                   std::move(text), adviceOnLimit(*group, subject, limit)};
}

} // namespace fragscope
