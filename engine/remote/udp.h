#pragma once

#include "engine/base/durations.h"
#include "engine/remote/senders.h"

namespace fragscope {

constexpr const char* defaultListenAddress = "127.0.0.1:47070";

class UdpSender {
public:
    /// `destination` is "HOST:PORT", with an IPv6 address in brackets. Only a broadcast address enables broadcasting.
    static Result<std::unique_ptr<UdpSender>> open(std::string_view destination);

    virtual ~UdpSender() = default;
    /// `isLast` tells the receiver that this sender is ending.
    virtual Result<void> send(const Sample& sample, bool isLast) = 0;
};

/// For one thread at a time.
class UdpReceiver {
public:
    /// `address` is "HOST:PORT", or "PORT" for loopback; port 0 picks a free one. `allowed` holds addresses and
    /// networks such as "10.0.0.0/8", with commas or spaces between several. With none, anyone who can reach it may
    /// send.
    static Result<std::unique_ptr<UdpReceiver>> open(std::string_view address, std::span<const std::string> allowed);

    virtual ~UdpReceiver() = default;
    virtual std::string address() const = 0;
    /// Whether the receiver listens beyond loopback with no list of allowed senders.
    virtual bool isOpenToAll() const = 0;
    /// Waits up to `patience` for datagrams, and returns the samples that they complete.
    virtual std::vector<Sample> receive(Duration patience) = 0;
    virtual ReceiverTally tally() const = 0;
};

} // namespace fragscope
