#include "render/palette.h"

#include "engine/model/naming.h"

#include <cmath>
#include <unordered_map>

namespace fragscope {
namespace {

double channel(Rgb colour, int shift) {
    return (colour >> shift) & 0xff;
}

Rgb colourByProtection(const Colours& colours, Protection protection) {
    if (protection.execute) {
        return colours.of(protection.write ? Type::Heap : Type::Image);
    }
    if (protection.write) {
        return colours.of(Type::Private);
    }
    return protection.read ? colours.of(Type::MappedFile) : colours.reserved;
}

Rgb colourByOrigin(const Colours& colours, bool isSystem) {
    return colours.of(isSystem ? Type::MappedFile : Type::Heap);
}

Rgb colourByResidence(const Colours& colours, Residence residence) {
    switch (residence) {
    case Residence::Private: return colours.of(Type::Stack);
    case Residence::Shareable: return colours.of(Type::MappedFile);
    case Residence::Huge: return colours.of(Type::Image);
    case Residence::Swapped: return colours.of(Type::Heap);
    case Residence::Absent: return blend(colours.free, colours.of(Type::Private), 0.4);
    case Residence::Unknown: break;
    }
    return colours.unknown;
}

Rgb otherOwnersColour(const Colours& colours, std::size_t shade) {
    return blend(colours.reserved, colours.ink, 0.25 + 0.1 * static_cast<double>(shade % 4));
}

} // namespace

Rgb blend(Rgb from, Rgb to, double amount) {
    Rgb mixed = 0;
    for (const int shift : {16, 8, 0}) {
        mixed |= static_cast<Rgb>(std::lround(std::lerp(channel(from, shift), channel(to, shift), amount))) << shift;
    }
    return mixed;
}

Rgb inkOn(Rgb background) {
    const double brightness =
        0.299 * channel(background, 16) + 0.587 * channel(background, 8) + 0.114 * channel(background, 0);
    return brightness > 135 ? 0x171c24 : 0xffffff;
}

Colours Colours::light() {
    return {.background = 0xffffff,
            .ink = 0x1c2430,
            .faintInk = 0x5f6b7a,
            .free = 0xf1f3f6,
            .reserved = 0xc9ced3,
            .unknown = 0xe9e2d0,
            .largestFree = 0x15773c,
            .largestFreeFill = 0xdcf3e4,
            .selection = 0x0b57d0,
            .change = 0xd6246e,
            .pinned = 0xf4b183,
            .returnable = 0xc4e9dc,
            .hues = {0x6747b8, 0x62b2f0, 0x8a2658, 0xd2601a, 0x27917c, 0xf0bc52}};
}

Colours Colours::dark() {
    return {.background = 0x161a20,
            .ink = 0xe8ecf1,
            .faintInk = 0x98a3b3,
            .free = 0x20252d,
            .reserved = 0x444a52,
            .unknown = 0x3a3528,
            .largestFree = 0x5ad189,
            .largestFreeFill = 0x1a3327,
            .selection = 0x8ec2ff,
            .change = 0xff6fa8,
            .pinned = 0x80502f,
            .returnable = 0x25463f,
            .hues = {0x7a58d6, 0x74bdf2, 0xb8467c, 0xcf5f1c, 0x3dae98, 0xe8b955}};
}

Rgb Colours::tinted(Rgb pale) const {
    return blend(pale, change, 0.2);
}

Rgb Colours::alternate(Rgb colour) {
    return blend(colour, 0x000000, 0.38);
}

Rgb Colours::of(Type type) const {
    switch (type) {
    case Type::Unusable:
    case Type::Free: return free;
    case Type::Unknown: return unknown;
    default: return hues[indexOf(type)];
    }
}

Rgb Colours::of(Part part) const {
    switch (part) {
    case Part::InUse: return of(Type::Heap);
    case Part::Pinned: return pinned;
    case Part::Returnable: return returnable;
    case Part::UnreadHeap: return blend(of(Type::Heap), faintInk, 0.7);
    case Part::Unexplained: return of(Type::Private);
    case Part::Stacks: return of(Type::Stack);
    case Part::Globals: return blend(of(Type::Image), free, 0.5);
    case Part::LazilyFreed: return blend(of(Type::MappedFile), free, 0.35);
    case Part::SharedMemory: return of(Type::Shareable);
    case Part::CodeAndFiles: break;
    }
    return of(Type::Image);
}

Rgb Colours::of(PartMix mix) const {
    Rgb colour = of(mix.main);
    if (isInsideHeap(mix.main) && mix.inUse < 255 && mix.inUse + mix.pinned > 0) {
        const double pinnedShare = std::min(1.0, (mix.pinned + 1.0) / (255 - mix.inUse));
        colour = blend(blend(returnable, pinned, std::sqrt(pinnedShare)), of(Part::InUse), mix.inUse / 255.0);
    }
    if (mix.lazilyFreed > 0) {
        colour = blend(colour, of(Part::LazilyFreed), mix.lazilyFreed / 255.0);
    }
    return mix.filled == 255 ? colour : blend(background, colour, mix.filled / 255.0);
}

std::vector<std::string> leadingOwners(std::span<const CapturePtr> captures) {
    std::unordered_map<std::string_view, Bytes> sizes;
    for (const CapturePtr& capture : captures) {
        for (const Region& region : capture->regions()) {
            if (region.state == State::Committed) {
                sizes[ownerGroup(*capture, region)] += region.range.size();
            }
        }
    }
    std::vector<std::pair<Bytes, std::string_view>> ranked;
    ranked.reserve(sizes.size());
    for (const auto& [owner, size] : sizes) {
        ranked.emplace_back(size, owner);
    }
    std::ranges::sort(ranked, std::greater());
    ranked.resize(std::min(ranked.size(), Colours().hues.size()));
    std::vector<std::string> owners;
    std::ranges::transform(ranked, std::back_inserter(owners),
                           [](const auto& entry) { return std::string(entry.second); });
    // Sort by name, so that two owners that swap ranks in a live map keep their colours.
    std::ranges::sort(owners);
    return owners;
}

Rgb Palette::colourOf(const Capture& capture, const Region& region) const {
    if (region.state != State::Committed) {
        return region.state == State::Reserved ? colours.reserved : colours.of(typeOf(region));
    }
    if (colouring == Colouring::ByResidency) {
        return colourOf(region, {Residence::Absent});
    }
    if (colouring == Colouring::ByKind) {
        return colours.of(typeOf(region));
    }
    if (colouring == Colouring::ByProtection) {
        return region.protection ? colourByProtection(colours, *region.protection) : colours.unknown;
    }
    if (colouring == Colouring::ByOrigin) {
        const Module* const module = region.kind == Kind::Image ? capture.moduleAt(region.range.start) : nullptr;
        return module ? colourByOrigin(colours, module->isSystem) : otherOwnersColour(colours, 0);
    }
    const std::string_view owner = ownerGroup(capture, region);
    const auto leading = std::ranges::find(owners, owner);
    return leading != owners.end() ? colours.hues[static_cast<std::size_t>(leading - owners.begin())]
                                   : otherOwnersColour(colours, std::hash<std::string_view>()(owner));
}

Rgb Palette::colourOf(const Region& region, ResidentMix pages) const {
    constexpr double faintestPresence = 0.4;
    const Rgb empty =
        region.state == State::Reserved ? colours.reserved : colourByResidence(colours, Residence::Absent);
    if (pages.residence == Residence::Absent || pages.residence == Residence::Unknown) {
        return region.state == State::Reserved ? empty : colourByResidence(colours, pages.residence);
    }
    return blend(empty, colourByResidence(colours, pages.residence),
                 std::lerp(faintestPresence, 1.0, pages.share / 255.0));
}

std::vector<LegendEntry> Palette::heapLegend(const Heap& heap) const {
    const HeapSums sums = heap.sums();
    if (!sums.returnable) {
        return {{"Hole in a heap", colours.pinned}};
    }
    std::vector<LegendEntry> entries{{"Pinned", colours.pinned}, {"Returnable", colours.returnable}};
    if (sums.unread > 0) {
        entries.push_back({"Unread", colours.faintInk});
    }
    return entries;
}

std::vector<LegendEntry> Palette::legend(Os os) const {
    std::vector<LegendEntry> entries{{"Free", colours.free}, {"Reserved", colours.reserved}};
    if (colouring == Colouring::ByKind) {
        for (const Type type :
             {Type::Private, Type::Heap, Type::Stack, Type::Image, Type::MappedFile, Type::Shareable}) {
            entries.push_back({capitalized(nameOf(type)), colours.of(type)});
        }
    } else if (colouring == Colouring::ByProtection) {
        entries.insert(entries.end(),
                       {{"Read", colourByProtection(colours, {.read = true})},
                        {"Read, write", colourByProtection(colours, {.write = true})},
                        {"Execute", colourByProtection(colours, {.execute = true})},
                        {"Write and execute", colourByProtection(colours, {.write = true, .execute = true})}});
    } else if (colouring == Colouring::ByOrigin) {
        entries.insert(entries.end(), {{"System module", colourByOrigin(colours, true)},
                                       {"Other module", colourByOrigin(colours, false)},
                                       {"No module", otherOwnersColour(colours, 0)}});
    } else if (colouring == Colouring::ByResidency) {
        entries.insert(entries.end(), {{"Not in memory", colourByResidence(colours, Residence::Absent)},
                                       {"Private", colourByResidence(colours, Residence::Private)},
                                       {"Shareable", colourByResidence(colours, Residence::Shareable)},
                                       {"Huge", colourByResidence(colours, Residence::Huge)}});
        if (traitsOf(os).givesSwappedPages) {
            entries.push_back({"Swapped", colourByResidence(colours, Residence::Swapped)});
        }
    } else {
        for (std::size_t i = 0; i < owners.size(); ++i) {
            entries.push_back({std::string(fileName(plainOwner(owners[i]), os)), colours.hues[i]});
        }
        entries.push_back({"Others", otherOwnersColour(colours, 1)});
    }
    return entries;
}

} // namespace fragscope
