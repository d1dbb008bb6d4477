#pragma once

#include "engine/store/reader/capture_file.h"

namespace fragscope {

/// Reads figures over time from their start, and then whatever is added. Any thread may use it.
class SampleReader {
public:
    virtual ~SampleReader() = default;

    /// Hands over, in order, the samples that no earlier call has. Returns whether more may follow.
    virtual Result<bool> readNew(const std::function<void(Sample)>& take, Progress& progress) = 0;
};

using SampleReaderPtr = std::shared_ptr<SampleReader>;

/// A file of captures alone gives one sample for each.
SampleReaderPtr samplesOf(CaptureFilePtr file);
SampleReaderPtr samplesOf(std::shared_ptr<const std::vector<Sample>> samples);

} // namespace fragscope
