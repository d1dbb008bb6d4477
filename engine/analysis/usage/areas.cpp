#include "engine/analysis/usage/areas.h"

#include "engine/analysis/usage/allocator_words.h"
#include "engine/model/naming.h"

#include <fmt/format.h>

#include <map>
#include <utility>

namespace fragscope {
namespace {

constexpr std::size_t mostAreas = 6;
/// An owner, or a stretch of one, with less than this part of the whole is small.
constexpr Bytes smallPart = 25;
constexpr std::string_view smallFiles = "Code and files";
constexpr std::string_view smallOthers = "Other";

/// Neighbouring runs that are to share an area.
struct Stretch {
    Address start = 0;
    Bytes size = 0;
    std::string_view owner;
    bool isFile = false;
    /// The size and the own name of its largest piece, since a small owner loses its name.
    std::pair<Bytes, std::string_view> largest;
    /// Empty while the stretch has only its own owner.
    std::map<std::string_view, Bytes> owners;

    void absorb(const Stretch& next) {
        if (owners.empty()) {
            owners[owner] = size;
        }
        for (const auto& [name, bytes] : next.owners) {
            owners[name] += bytes;
        }
        owners[next.owner] += next.owners.empty() ? next.size : 0;
        size += next.size;
        largest = std::max(largest, next.largest);
    }
};

std::string_view ownerOfRegion(const Capture& capture, const Region& region) {
    const LabelKind kind = capture.meaningOf(region.label).kind;
    if (typeOf(region) == Type::Stack) {
        return "Stacks";
    }
    if (region.ownerIsFile) {
        return fileName(capture.text(region.owner), capture.process().os);
    }
    if (kind == LabelKind::Arena) {
        return "glibc thread arenas";
    }
    if (region.label != StringId::None && kind != LabelKind::Run && (region.isGuess() || region.role != Role::Heap)) {
        return capture.text(region.label);
    }
    if (region.role == Role::Heap) {
        return "Heap";
    }
    if (region.owner != StringId::None) {
        return plainOwner(capture.text(region.owner));
    }
    return region.kind == Kind::Private ? "Private memory" : "Shared memory";
}

void addStretches(const AreaSource& source, std::vector<Stretch>& stretches) {
    const Region* region = nullptr;
    const HeapSpan* span = nullptr;
    for (const std::size_t first = stretches.size(); const PartRun& run : source.runs) {
        const bool isInHeap = source.heap != nullptr && isInsideHeap(run.part);
        if (region == nullptr || !region->range.contains(run.range.start)) {
            region = &source.capture->regionHolding(run.range.start);
        }
        if (isInHeap && (span == nullptr || !span->range.overlaps(run.range))) {
            const auto spans = overlapping<HeapSpan>(source.heap->spans, run.range, &HeapSpan::range);
            span = spans.empty() ? nullptr : &spans.front();
        }
        const std::string_view owner = isInHeap && span ? titleOf(*source.heap, source.heap->arenas[span->arena])
                                                        : ownerOfRegion(*source.capture, *region);
        if (stretches.size() == first || stretches.back().owner != owner) {
            stretches.push_back(
                {.start = run.range.start, .owner = owner, .isFile = region->kind != Kind::Private && !isInHeap});
        }
        stretches.back().size += run.size;
    }
}

/// Hundreds of small libraries become one owner.
void renameSmallOwners(std::vector<Stretch>& stretches, Bytes small) {
    std::map<std::string_view, Bytes> sizes;
    for (const Stretch& stretch : stretches) {
        sizes[stretch.owner] += stretch.size;
    }
    for (Stretch& stretch : stretches) {
        stretch.largest = {stretch.size, stretch.owner};
        if (sizes[stretch.owner] < small) {
            stretch.owner = stretch.isFile ? smallFiles : smallOthers;
        }
    }
}

/// Joins the stretches of one owner, along with a little of something else between two of them.
std::vector<Stretch> joinedByOwner(const std::vector<Stretch>& stretches, Bytes small) {
    std::vector<Stretch> joined;
    for (const Stretch& next : stretches) {
        const Bytes little = std::min(small, next.size) / 4;
        Bytes between = 0;
        auto same = joined.end();
        for (; same != joined.begin() && std::prev(same)->owner != next.owner && between <= little; --same) {
            between += std::prev(same)->size;
        }
        const bool joins = same != joined.begin() && between <= little;
        const std::size_t count = joins ? same - joined.begin() : joined.size() + 1;
        joined.push_back(next);
        for (; joined.size() > count; joined.pop_back()) {
            joined[count - 1].absorb(joined.back());
        }
    }
    return joined;
}

std::vector<Stretch> withSmallOnesJoined(const std::vector<Stretch>& stretches, Bytes small) {
    std::vector<Stretch> joined;
    for (bool wasSmall = false; const Stretch& next : stretches) {
        if (std::exchange(wasSmall, next.size < small) && next.size < small) {
            joined.back().absorb(next);
        } else {
            joined.push_back(next);
        }
    }
    return joined;
}

std::string nameOfArea(const Stretch& area) {
    std::vector<std::pair<std::string_view, Bytes>> owners(area.owners.begin(), area.owners.end());
    std::ranges::stable_sort(owners, std::greater(), [](const auto& owner) { return owner.second; });
    const Bytes nearlyAll = area.size - area.size / 20;
    if (owners.empty() || area.largest.first >= nearlyAll) {
        return std::string(area.largest.second);
    }
    if (owners[0].second >= nearlyAll) {
        return std::string(owners[0].first);
    }
    std::erase_if(owners, [&](const auto& owner) { return owner.first == smallOthers; });
    if (owners.size() == 1 || owners[1].second < area.size / 5) {
        return owners[0].first == smallFiles ? "Code, files and other" : fmt::format("{} and other", owners[0].first);
    }
    return fmt::format("{} · {}{}", owners[0].first, owners[1].first,
                       owners[0].second + owners[1].second >= nearlyAll ? "" : " · other");
}

} // namespace

std::vector<Area> areasOf(std::span<const AreaSource> sources) {
    std::vector<Stretch> stretches;
    for (const AreaSource& source : sources) {
        addStretches(source, stretches);
    }
    std::ranges::stable_sort(stretches, {}, &Stretch::start);
    Bytes total = 0;
    for (const Stretch& stretch : stretches) {
        total += stretch.size;
    }
    renameSmallOwners(stretches, total / smallPart);
    stretches = withSmallOnesJoined(joinedByOwner(stretches, total / smallPart), total / smallPart);
    while (stretches.size() > mostAreas) {
        std::size_t smallest = 0;
        const auto pairSize = [&](std::size_t i) { return stretches[i].size + stretches[i + 1].size; };
        for (std::size_t i = 1; i + 1 < stretches.size(); ++i) {
            smallest = pairSize(i) < pairSize(smallest) ? i : smallest;
        }
        stretches[smallest].absorb(stretches[smallest + 1]);
        stretches.erase(stretches.begin() + static_cast<std::ptrdiff_t>(smallest) + 1);
    }
    std::vector<Area> areas;
    areas.reserve(stretches.size());
    for (const Stretch& stretch : stretches) {
        areas.push_back({areas.empty() ? 0 : stretch.start, nameOfArea(stretch)});
    }
    return areas;
}

} // namespace fragscope
