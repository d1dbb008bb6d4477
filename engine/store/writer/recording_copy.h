#pragma once

#include "engine/base/progress.h"
#include "engine/base/result.h"
#include "engine/store/writer/capture_writer.h"

namespace fragscope {

struct CopyTarget {
    sql::Database& database;
    /// Assigns the string ids in `database`.
    CaptureWriter& strings;
    std::size_t recording = 0;
    std::size_t firstNumber = 0;
    Contents contents = Contents::LeftOut;
};

struct CopiedRecording {
    /// The offset that was added to the recording's capture numbers.
    std::ptrdiff_t numberShift = 0;
    std::size_t lastNumber = 0;
};

/// Copies a recording, as it stands at one commit, from a file of any format version. It goes row by row, since
/// loading and writing each capture of a day's recording would take minutes. Throws sql::Failure.
Result<CopiedRecording> copyRecording(const sql::Database& source, std::size_t recording, const CopyTarget& target,
                                      Progress& progress);

} // namespace fragscope
