#pragma once

#include "engine/store/reader/capture_file.h"

namespace fragscope {

/// Reads a series of samples from its start, and then whatever is added. Any thread may use it.
class SampleReader {
public:
    virtual ~SampleReader() = default;

    /// Passes the samples that are not yet read to `take`, in order. Returns whether more may follow.
    virtual Result<bool> readNew(const std::function<void(Sample)>& take, Progress& progress) = 0;
};

using SampleReaderPtr = std::shared_ptr<SampleReader>;

/// A file that holds only captures gives one sample per capture.
SampleReaderPtr samplesOf(CaptureFilePtr file);
SampleReaderPtr samplesOf(std::shared_ptr<const std::vector<Sample>> samples);

} // namespace fragscope
