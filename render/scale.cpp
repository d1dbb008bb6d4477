#include "render/scale.h"

#include <bit>
#include <cmath>
#include <numeric>

namespace fragscope {
namespace {

/// The knee, the size at which folding starts, is chosen so that about this many committed runs exceed it. The two
/// constants below are its bounds.
constexpr std::size_t foldedRunCount = 12;
constexpr double shortestKnee = 512 * kibibyte;
constexpr double longestKnee = 4 * mebibyte;
/// The room for free and reserved space, as a share of that for committed space.
constexpr double emptyRoom = 0.36;
/// Small free blocks keep their true size, because they are what shows fragmentation.
constexpr double shortestEmptyKnee = 16 * kibibyte;
/// While there are few runs, each gets at least this share of the committed room, so that it can be pointed at.
constexpr double leastShare = 1.0 / 4000;

/// The longest empty run is what users come to see, so it gets at least this share.
constexpr double longestEmptyShare = 0.07;

/// A range in which no capture has a region boundary.
struct Run {
    Range range;
    bool committed = false;
};

std::vector<Run> runsOf(std::span<const CapturePtr> captures, Address end) {
    std::vector<Run> runs;
    std::vector<std::size_t> next(captures.size());
    for (Address at = 0; at < end; at = runs.back().range.end) {
        Run& run = runs.emplace_back(Run{{at, end}});
        for (std::size_t i = 0; i < captures.size(); ++i) {
            const auto& regions = captures[i]->regions();
            if (next[i] < regions.size() && regions[next[i]].range.end <= at) {
                ++next[i];
            }
            if (next[i] < regions.size()) {
                run.range.end = std::min(run.range.end, regions[next[i]].range.end);
                run.committed = run.committed || regions[next[i]].state == State::Committed;
            }
        }
    }
    return runs;
}

/// The true size up to the knee. Beyond it, a logarithm that continues the line smoothly.
double fold(double size, double knee) {
    return size <= knee ? size : knee * (1 + std::log(size / knee));
}

double foldedTotal(std::span<const double> sizes, double knee) {
    return std::accumulate(sizes.begin(), sizes.end(), 0.0,
                           [=](double sum, double size) { return sum + fold(size, knee); });
}

struct Folding {
    double committedKnee = shortestKnee;
    double emptyKnee = shortestKnee;
    double leastWeight = 0;
    Bytes longestEmpty = 0;
    double longestEmptyWeight = 0;

    double kneeOf(const Run& run) const { return run.committed ? committedKnee : emptyKnee; }
    double weightOf(const Run& run) const {
        const double least = !run.committed && run.range.size() == longestEmpty ? longestEmptyWeight : leastWeight;
        return std::max(least, fold(static_cast<double>(run.range.size()), kneeOf(run)));
    }
};

Folding chooseFolding(std::span<const Run> runs) {
    std::vector<double> committed;
    std::vector<double> empty;
    for (const Run& run : runs) {
        (run.committed ? committed : empty).push_back(static_cast<double>(run.range.size()));
    }
    Folding folding;
    if (committed.size() > foldedRunCount) {
        std::ranges::nth_element(committed, committed.begin() + foldedRunCount, std::greater());
        folding.committedKnee = std::clamp(committed[foldedRunCount], shortestKnee, longestKnee);
    }
    const double room = foldedTotal(committed, folding.committedKnee);
    folding.leastWeight = room * std::min(leastShare, 0.25 / static_cast<double>(runs.size()));
    if (!empty.empty()) {
        const double longest = std::ranges::max(empty);
        folding.longestEmpty = static_cast<Bytes>(longest);
        folding.longestEmptyWeight =
            std::min(longest, room * longestEmptyShare / static_cast<double>(std::ranges::count(empty, longest)));
    }
    folding.emptyKnee = std::max(folding.committedKnee, room / 400);
    while (folding.emptyKnee > shortestEmptyKnee && foldedTotal(empty, folding.emptyKnee) > room * emptyRoom) {
        folding.emptyKnee *= 0.8;
    }
    return folding;
}

} // namespace

Scale::Scale(ScaleMode mode, std::span<const CapturePtr> captures) : mode_(mode) {
    Address ceiling = 0;
    for (const CapturePtr& capture : captures) {
        ceiling = std::max(ceiling, capture->limits().ceiling);
    }
    if (mode == ScaleMode::True) {
        // Rounded up, so that rows start at round addresses.
        pieces_ = {{}, {alignUp(ceiling, std::max<Bytes>(std::bit_ceil(ceiling) / 64, 1)), length}};
        return;
    }
    const std::vector<Run> runs = runsOf(captures, ceiling);
    const Folding folding = chooseFolding(runs);
    double total = 0;
    for (const Run& run : runs) {
        total += folding.weightOf(run);
    }
    // Each byte gets one position, and the remaining positions are divided by weight.
    const Position shared = length - ceiling;
    double before = 0;
    pieces_.reserve(runs.size() + 1);
    for (const Run& run : runs) {
        const Position share = std::min(shared, static_cast<Position>(before / total * static_cast<double>(shared)));
        const bool folded = static_cast<double>(run.range.size()) > 2 * folding.kneeOf(run);
        pieces_.push_back({run.range.start, run.range.start + share, folded});
        before += folding.weightOf(run);
    }
    pieces_.push_back({ceiling, length});
}

std::size_t Scale::pieceAt(Address address) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(pieces_, address, {}, &Piece::address) - pieces_.begin()) -
           1;
}

Position Scale::positionOf(Address address) const {
    if (address >= end()) {
        return length;
    }
    const std::size_t index = pieceAt(address);
    const Piece& from = pieces_[index];
    const Piece& to = pieces_[index + 1];
    return from.position + scaledUp(address - from.address, to.position - from.position, to.address - from.address);
}

Address Scale::addressAt(Position position) const {
    Seeker seeker;
    return addressAt(position, seeker);
}

Address Scale::addressAt(Position position, Seeker& seeker) const {
    if (position >= length) {
        return end();
    }
    const std::size_t index = seeker.seek<Piece>(pieces_, position, &Piece::position);
    const Piece& from = pieces_[index];
    const Piece& to = pieces_[index + 1];
    return from.address + scaledDown(position - from.position, to.address - from.address, to.position - from.position);
}

Position Scale::pageLengthAt(Address address) const {
    if (mode_ == ScaleMode::Memory) {
        return scaledDown(length, page, std::max(residentBytes_, page));
    }
    const Address start = alignDown(std::min(address, end() - 1), page);
    return positionOf(start + page) - positionOf(start);
}

bool Scale::isFoldedAt(Address address, Seeker& seeker) const {
    return pieces_[seeker.seek<Piece>(pieces_, address, &Piece::address)].folded;
}

bool Scale::canStandInFor(const Scale& fresh) const {
    if (mode_ != fresh.mode_ || mode_ == ScaleMode::Memory || end() != fresh.end()) {
        return false;
    }
    Position squeezed = 0;
    for (std::size_t i = 1; i < fresh.pieces_.size(); ++i) {
        const Piece& from = fresh.pieces_[i - 1];
        const Piece& to = fresh.pieces_[i];
        const Position wanted = to.position - from.position;
        squeezed += positionOf(to.address) - positionOf(from.address) < wanted / 4 ? wanted : 0;
    }
    return squeezed < length / 10;
}

} // namespace fragscope
