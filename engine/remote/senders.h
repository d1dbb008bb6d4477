#pragma once

#include "engine/remote/wire.h"

#include <map>

namespace fragscope {

struct SenderTally {
    /// The sender's host name and address. Its samples have this as their host.
    std::string name;
    std::uint64_t datagrams = 0;
    /// Datagrams that are missing from the sequence, counted from the first that arrived.
    std::uint64_t lost = 0;
    std::uint64_t samples = 0;
};

struct ReceiverTally {
    std::vector<SenderTally> senders;
    std::uint64_t malformed = 0;
    /// Datagrams from addresses that are not allowed, or from senders beyond mostSenders.
    std::uint64_t refused = 0;
};

constexpr std::size_t mostSenders = 64;

/// Reassembles each sender's datagrams into samples, in bounded memory.
class Senders {
public:
    /// Returns a sample once all of its parts have arrived. An incomplete sample is dropped, as its missing processes
    /// would seem to have exited.
    std::optional<Sample> accept(std::string_view datagram, const std::string& address, Timestamp now);
    void countRefused() { ++refused_; }

    ReceiverTally tally() const;

private:
    struct Sender {
        SenderTally tally;
        std::string origin;
        std::uint32_t session = 0;
        Timestamp lastHeard = 0;
        bool hasEnded = false;
        std::uint64_t nextSequence = 0;
        /// The sample that is being put together: the number of its first datagram, and its parts so far.
        std::uint32_t firstOfSample = 0;
        std::map<std::uint16_t, Sample> parts;
        bool isDelivered = false;
    };

    Sender* senderOf(const wire::SamplePart& part, const std::string& address, Timestamp now);

    std::vector<Sender> senders_;
    std::uint64_t malformed_ = 0;
    std::uint64_t refused_ = 0;
};

} // namespace fragscope
