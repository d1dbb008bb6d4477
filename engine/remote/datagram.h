#pragma once

#include "engine/remote/wire.h"

namespace fragscope {

// A datagram is "FRAG", a version byte, and a wire::SamplePart.

/// With the IPv6 and UDP headers, a datagram of this size fits the minimum MTU of IPv6.
constexpr std::size_t longestDatagram = 1200;
/// Enough for about 25,000 processes.
constexpr std::size_t mostPartsInSample = 1024;
/// Longer names are cut.
constexpr std::size_t longestNameSent = 255;

/// Cuts samples into numbered datagrams.
class DatagramWriter {
public:
    explicit DatagramWriter(std::uint32_t session) : session_(session) {}

    std::vector<std::string> write(const Sample& sample, bool isLast);

private:
    std::uint32_t session_;
    std::uint32_t sequence_ = 0;
};

/// Empty if the datagram is malformed, or has a version that this code cannot read.
std::optional<wire::SamplePart> readDatagram(std::string_view bytes);

} // namespace fragscope
