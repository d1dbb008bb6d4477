#pragma once

#include "render/heap_index.h"
#include "render/part_index.h"
#include "render/residency.h"

namespace fragscope {

/// 0xRRGGBB
using Rgb = std::uint32_t;

/// Interpolates between `from`, at an amount of 0, and `to`, at 1.
Rgb blend(Rgb from, Rgb to, double amount);
/// Black or white, whichever reads better on `background`.
Rgb inkOn(Rgb background);

enum class Colouring : std::uint8_t { ByKind, ByProtection, ByOwner, ByOrigin, ByResidency };

template <>
inline constexpr std::array<const char*, 5> enumNames<Colouring>{"kind", "protection", "owner", "origin", "residency"};

/// The colours of a theme. The six hues, free and reserved stay distinct under each kind of colour blindness.
struct Colours {
    Rgb background = 0;
    Rgb ink = 0;
    Rgb faintInk = 0;
    Rgb free = 0;
    Rgb reserved = 0;
    Rgb unknown = 0;
    Rgb largestFree = 0;
    Rgb largestFreeFill = 0;
    Rgb selection = 0;
    Rgb change = 0;
    /// Free memory inside a heap.
    Rgb pinned = 0;
    Rgb returnable = 0;
    /// In the order of the types, from image to private.
    std::array<Rgb, 6> hues{};

    static Colours light();
    static Colours dark();

    Rgb of(Type type) const;
    Rgb of(Part part) const;
    /// Even a small share in use, or pinned, is visible.
    Rgb of(PartMix mix) const;
    /// The colour for reserved space that changed. Its usual colour is too pale to stand out.
    Rgb tinted(Rgb pale) const;
    /// Every second module has this darker tone, so that neighbours differ.
    static Rgb alternate(Rgb colour);
};

struct LegendEntry {
    std::string name;
    Rgb colour = 0;
};

/// The owners with the most committed memory in these captures, at most one for each hue, sorted by name.
std::vector<std::string> leadingOwners(std::span<const CapturePtr> captures);

/// Gives each region its colour, and says what the colours mean.
struct Palette {
    Colours colours = Colours::light();
    Colouring colouring = Colouring::ByKind;
    /// The leadingOwners(), which get a hue each. All others share a few greys.
    std::vector<std::string> owners;

    Rgb colourOf(const Capture& capture, const Region& region) const;
    /// The colour of a used region by residency. Even a tiny resident share is visible.
    Rgb colourOf(const Region& region, ResidentMix pages) const;
    std::vector<LegendEntry> legend(Os os) const;
    /// The colours inside a heap, besides that of the type Heap, which stands for blocks in use.
    std::vector<LegendEntry> heapLegend(const Heap& heap) const;
};

} // namespace fragscope
