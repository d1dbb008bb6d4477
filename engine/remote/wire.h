#pragma once

#include "engine/base/result.h"
#include "engine/model/sample.h"
#include "engine/scan/scan.h"

/// What travels between machines, as MessagePack. Each value is an array, which later versions may lengthen, and text
/// is sent as bytes. Decoding trusts nothing.
namespace fragscope::wire {

struct Question {
    enum class Kind : std::uint8_t { List, Scan, Machine };
    Kind kind = Kind::List;
    /// Its detail is at most Detail::Pages, so that a collector that cannot read heaps still answers.
    ScanRequest scan;
    /// Set to ask for the heap too.
    std::optional<LeakCheck> heap;
};

/// One datagram's worth of a sample, with some of its processes.
struct SamplePart {
    /// Drawn at random when the sender starts.
    std::uint32_t session = 0;
    /// Counts the session's datagrams from 0.
    std::uint32_t sequence = 0;
    std::uint16_t index = 0;
    std::uint16_t count = 1;
    /// The sender is ending.
    bool isLast = false;
    Sample sample;
};

/// For Question, SamplePart, Sample, ProcessSample, Error and std::vector<ListedProcess>.
template <typename T>
std::string encode(const T& value);

/// Nothing if it is malformed.
template <typename T>
std::optional<T> decode(std::string_view bytes);

} // namespace fragscope::wire
