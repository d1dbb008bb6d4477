#pragma once

#include "engine/model/capture.h"
#include "engine/model/parts.h"
#include "render/seeker.h"

namespace fragscope {

/// A place along the map, which is one line wrapped into rows.
using Position = std::uint64_t;

/// The first two are for the Address space view. Memory gives room to resident bytes only.
enum class ScaleMode : std::uint8_t { True, Folded, Memory };

/// An increasing, piecewise linear map from addresses to positions. Every byte has a position of its own, so
/// addressAt(positionOf(a)) == a. The exception is ScaleMode::Memory, where what is not resident takes no room.
class Scale {
public:
    static constexpr Position length = Position{1} << 62;
    /// The unit in which zoom is measured, whatever the size of the pages in the capture.
    static constexpr Bytes page = 4 * kibibyte;

    /// One scale for all of `captures`, of which there is at least one. Folding shrinks long runs
    /// logarithmically, and free and reserved runs most.
    Scale(ScaleMode mode, std::span<const CapturePtr> captures);

    /// The scale of the Memory view, for one side or two. Side by side, an address gets the room that either needs.
    Scale(std::span<const std::span<const PartRun>> sides, std::vector<Area> areas, Address ceiling);

    ScaleMode mode() const { return mode_; }
    /// The address at `length`: at or a little past the highest ceiling.
    Address end() const { return pieces_.back().address; }

    /// Both clamp to the end.
    Position positionOf(Address address) const;
    Address addressAt(Position position) const;
    Address addressAt(Position position, Seeker& seeker) const;

    /// The positions that the page at `address` takes or, in the Memory view, that any resident page takes.
    Position pageLengthAt(Address address) const;

    /// These two are for the Memory view.
    std::span<const Area> areas() const { return areas_; }
    Bytes bytesIn(Position span) const { return scaledDown(span, residentBytes_, length); }

    /// Whether the address is in a run that is drawn smaller than it is.
    bool isFoldedAt(Address address, Seeker& seeker) const;

    /// Whether this scale still gives nearly everything a fair part of the room that `fresh` would give it. A live map
    /// keeps its scale while this holds, so that blocks stay where they are.
    bool canStandInFor(const Scale& fresh) const;

private:
    struct Piece {
        Address address = 0;
        Position position = 0;
        bool folded = false;
    };

    std::size_t pieceAt(Address address) const;

    ScaleMode mode_;
    /// The last piece only marks the end.
    std::vector<Piece> pieces_;
    std::vector<Area> areas_;
    Bytes residentBytes_ = 0;
};

} // namespace fragscope
