#pragma once

#include "engine/model/capture.h"
#include "render/seeker.h"

namespace fragscope {

/// A place along the map, which is one line wrapped into rows.
using Position = std::uint64_t;

/// value * numerator / denominator, without intermediate overflow.
std::uint64_t scaledDown(std::uint64_t value, std::uint64_t numerator, std::uint64_t denominator);
std::uint64_t scaledUp(std::uint64_t value, std::uint64_t numerator, std::uint64_t denominator);

enum class ScaleMode : std::uint8_t { True, Folded };

/// An increasing, piecewise linear map from addresses to positions. Every byte has a position of its own, so
/// addressAt(positionOf(a)) == a.
class Scale {
public:
    static constexpr Position length = Position{1} << 62;

    /// One scale for all of `captures`, of which there is at least one. Folding shrinks long runs
    /// logarithmically, and free and reserved runs most.
    Scale(ScaleMode mode, std::span<const CapturePtr> captures);

    ScaleMode mode() const { return mode_; }
    /// The address at `length`: at or a little past the highest ceiling.
    Address end() const { return pieces_.back().address; }

    /// Both clamp to the end.
    Position positionOf(Address address) const;
    Address addressAt(Position position) const;
    Address addressAt(Position position, Seeker& seeker) const;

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
};

} // namespace fragscope
