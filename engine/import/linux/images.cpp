#include "engine/import/linux/images.h"

namespace fragscope {
namespace {

using Mappings = std::span<const Mapping>;

/// Used when there are no headers. Larger anonymous memory after a file's data is more likely a neighbour than .bss.
constexpr Bytes largestGuessedBss = mebibyte;

bool isCode(const Mapping& mapping) {
    return (mapping.protection.execute || !mapping.protectionKnown) && !mapping.shared;
}

bool liesAsSegmentsSay(const ProcMaps& maps, const Mapping& first, std::span<const LoadSegment> segments,
                       Address bias) {
    bool hasCode = false;
    for (const LoadSegment& segment : segments) {
        if (segment.fileSize == 0) {
            continue;
        }
        // Tests the segment's last byte, since its first page may be shared with the previous segment.
        const Address address = bias + segment.address + segment.fileSize - 1;
        const Mapping* const mapping = maps.mappingAt(address);
        if (!mapping) {
            return false;
        }
        const bool inPlace = mapping->backing == first.backing && mapping->offset + (address - mapping->range.start) ==
                                                                      segment.fileOffset + segment.fileSize - 1;
        // Some runtimes copy their code onto huge pages, which are anonymous memory.
        if (!inPlace && !mapping->isNameless()) {
            return false;
        }
        hasCode = hasCode || isCode(*mapping);
    }
    return hasCode;
}

RangeSet gapsBetween(std::span<const LoadSegment> segments, Address bias, Bytes pageSize) {
    std::vector<Range> gaps;
    for (std::size_t i = 1; i < segments.size(); ++i) {
        const Address start = alignUp(bias + segments[i - 1].address + segments[i - 1].memorySize, pageSize);
        if (const Address end = alignDown(bias + segments[i].address, pageSize); start < end) {
            gaps.push_back({start, end});
        }
    }
    return RangeSet(std::move(gaps));
}

/// The image that starts at the first mapping of `rest`. Its range is empty if the segments do not match.
FoundImage imageByHeaders(const ProcMaps& maps, Mappings rest, std::span<const LoadSegment> segments, Bytes pageSize) {
    const Mapping& first = rest.front();
    if (segments.empty() || first.offset != alignDown(segments.front().fileOffset, pageSize)) {
        return {};
    }
    const Address bias = first.range.start - alignDown(segments.front().address, pageSize);
    if (!liesAsSegmentsSay(maps, first, segments, bias)) {
        return {};
    }
    const Address end = alignUp(bias + segments.back().address + segments.back().memorySize, pageSize);
    Range range = first.range;
    for (auto mapping = rest.begin(); mapping != rest.end() && mapping->range.start < end; ++mapping) {
        if (mapping->backing == first.backing || mapping->isNameless() || maps.backingOf(*mapping).name == "[heap]") {
            range.end = std::min(mapping->range.end, end);
        }
    }
    return {range, first.backing, gapsBetween(segments, bias, pageSize)};
}

/// How many mappings at the front of `rest` are adjacent private parts of one file.
std::size_t adjacentParts(Mappings rest) {
    std::size_t count = 1;
    bool sawData = rest[0].protection.write;
    for (; count < rest.size(); ++count) {
        const Mapping& next = rest[count];
        const bool startsAgain = sawData && next.offset == 0 && !next.protection.write;
        if (next.backing != rest[0].backing || next.shared || next.range.start != rest[count - 1].range.end ||
            startsAgain) {
            break;
        }
        sawData = sawData || next.protection.write;
    }
    return count;
}

Range imageByShape(Mappings rest, std::size_t parts) {
    if (std::ranges::none_of(rest.first(parts), isCode)) {
        return {};
    }
    const Mapping& last = rest[parts - 1];
    Range range{rest.front().range.start, last.range.end};
    if (parts < rest.size() && last.protection.write) {
        const Mapping& next = rest[parts];
        if (next.isNameless() && next.range.start == range.end && next.protection == last.protection &&
            next.range.size() <= largestGuessedBss) {
            range.end = next.range.end;
        }
    }
    return range;
}

struct Candidate {
    bool hasCode = false;
    std::optional<std::vector<LoadSegment>> segments;
};

/// One for each of the backings.
std::vector<Candidate> candidatesIn(const ProcMaps& maps, const SegmentReader& readSegments) {
    std::vector<Candidate> candidates(maps.backings.size());
    for (const Mapping& mapping : maps.mappings) {
        if (mapping.isNameless()) {
            continue;
        }
        Candidate& candidate = candidates[mapping.backing];
        const Backing& backing = maps.backingOf(mapping);
        const std::string& name = backing.name;
        if (isCode(mapping) && !candidate.hasCode &&
            (name == "[vdso]" || backing.lacksFolder || (name.starts_with('/') && name != "/dev/zero"))) {
            candidate = {true, readSegments && name != "[vdso]" ? readSegments(mapping) : std::nullopt};
        }
    }
    return candidates;
}

} // namespace

std::vector<FoundImage> findImages(const ProcMaps& maps, Bytes pageSize, const SegmentReader& readSegments) {
    const std::vector<Candidate> candidates = candidatesIn(maps, readSegments);
    std::vector<FoundImage> images;
    for (Mappings rest = maps.mappings; !rest.empty();) {
        const Mapping& first = rest.front();
        const Candidate& candidate = candidates[first.backing];
        std::size_t examined = 1;
        if (candidate.hasCode && !first.shared && (images.empty() || images.back().range.end <= first.range.start)) {
            examined = candidate.segments ? 1 : adjacentParts(rest);
            FoundImage image = candidate.segments ? imageByHeaders(maps, rest, *candidate.segments, pageSize)
                                                  : FoundImage{imageByShape(rest, examined), first.backing};
            if (!image.range.empty()) {
                images.push_back(std::move(image));
            }
        }
        rest = rest.subspan(examined);
    }
    return images;
}

} // namespace fragscope
