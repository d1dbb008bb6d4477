#pragma once

#include "engine/remote/udp.h"
#include "engine/store/writer/recording_writer.h"

namespace fragscope {

struct CollectorOptions {
    /// `address` and `allowed` are passed to UdpReceiver::open().
    std::string address = defaultListenAddress;
    std::vector<std::string> allowed;
    /// The recording to write, if any, and how large it may grow.
    std::optional<OutputRequest> output;
    Bytes largestFile = gibibyte;
};

/// Receives samples and stores them. For one thread at a time.
class Collector {
public:
    static Result<std::shared_ptr<Collector>> open(const CollectorOptions& options);
    Collector(std::unique_ptr<UdpReceiver> receiver, Bytes largestFile);
    Collector(const Collector&) = delete;
    Collector& operator=(const Collector&) = delete;
    ~Collector() { static_cast<void>(finish()); }

    const UdpReceiver& receiver() const { return *receiver_; }
    /// Returns the samples that arrive within `patience`. Fails if the file cannot be written or has reached its limit.
    Result<std::vector<Sample>> collect(Duration patience);
    /// Null if the collector writes no recording.
    const RecordingWriter* file() const { return file_ ? &*file_ : nullptr; }
    Result<void> finish() { return file_ ? file_->finish() : Result<void>(); }

private:
    std::unique_ptr<UdpReceiver> receiver_;
    std::optional<RecordingWriter> file_;
    Bytes largestFile_;
};

/// "12 samples from 2 senders; 0 lost, 0 malformed, 0 refused"
std::string describe(const ReceiverTally& tally);

} // namespace fragscope
