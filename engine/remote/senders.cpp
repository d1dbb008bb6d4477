#include "engine/remote/senders.h"

#include "engine/remote/datagram.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

/// After this long in silence, a new session from the same machine is taken for a restart and not a second sender.
constexpr Timestamp silenceOfRestart = 10'000;

Sample joined(std::map<std::uint16_t, Sample>& parts) {
    Sample whole = std::move(parts.extract(parts.begin()).mapped());
    for (auto& [index, part] : parts) {
        std::ranges::move(part.processes, std::back_inserter(whole.processes));
    }
    parts.clear();
    whole.sortProcesses();
    const auto repeats = std::ranges::unique(whole.processes, {}, &ProcessSample::key);
    whole.processes.erase(repeats.begin(), repeats.end());
    return whole;
}

} // namespace

Senders::Sender* Senders::senderOf(const wire::SamplePart& part, const std::string& address, Timestamp now) {
    const std::string origin = fmt::format("{} ({})", part.sample.host, address);
    const auto sameSession = [&](const Sender& s) { return s.origin == origin && s.session == part.session; };
    if (const auto known = std::ranges::find_if(senders_, sameSession); known != senders_.end()) {
        return &*known;
    }
    const auto isOver = [&](const Sender& s) {
        return s.origin == origin && (s.hasEnded || now - s.lastHeard > silenceOfRestart);
    };
    auto place = std::ranges::find_if(senders_, isOver);
    if (place == senders_.end()) {
        if (senders_.size() == mostSenders) {
            return nullptr;
        }
        const auto others = std::ranges::count(senders_, origin, &Sender::origin);
        place = senders_.insert(place, {{{others == 0 ? origin : fmt::format("{} #{}", origin, others + 1)}}});
    }
    const std::uint32_t first = part.sequence - part.index;
    *place = {.tally = place->tally,
              .origin = origin,
              .session = part.session,
              .nextSequence = first,
              .firstOfSample = first};
    return &*place;
}

std::optional<Sample> Senders::accept(std::string_view datagram, const std::string& address, Timestamp now) {
    auto part = readDatagram(datagram);
    Sender* const sender = part ? senderOf(*part, address, now) : nullptr;
    if (!part || !sender) {
        ++(part ? refused_ : malformed_);
        return std::nullopt;
    }
    sender->lastHeard = now;
    const std::uint32_t first = part->sequence - part->index;
    if (first > sender->firstOfSample) {
        sender->firstOfSample = first;
        sender->parts.clear();
        sender->isDelivered = false;
    }
    // The datagram is a duplicate, or is so late that its sample was dropped.
    if (first < sender->firstOfSample || sender->isDelivered || sender->parts.contains(part->index)) {
        return std::nullopt;
    }
    ++sender->tally.datagrams;
    if (part->sequence >= sender->nextSequence) {
        sender->tally.lost += part->sequence - sender->nextSequence;
        sender->nextSequence = std::uint64_t{part->sequence} + 1;
    } else {
        sender->tally.lost -= std::min<std::uint64_t>(sender->tally.lost, 1);
    }
    sender->hasEnded = part->isLast;
    sender->parts.emplace(part->index, std::move(part->sample));
    if (sender->parts.size() < part->count) {
        return std::nullopt;
    }
    sender->isDelivered = true;
    ++sender->tally.samples;
    Sample sample = joined(sender->parts);
    sample.host = sender->tally.name;
    return sample;
}

ReceiverTally Senders::tally() const {
    ReceiverTally tally{.malformed = malformed_, .refused = refused_};
    std::ranges::transform(senders_, std::back_inserter(tally.senders), &Sender::tally);
    return tally;
}

} // namespace fragscope
