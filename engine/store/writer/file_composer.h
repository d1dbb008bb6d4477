#pragma once

#include "engine/base/progress.h"
#include "engine/store/database/listed_capture.h"
#include "engine/store/output/output_file.h"
#include "engine/store/writer/capture_writer.h"

namespace fragscope {

/// Fills a new capture file with single captures and with complete recordings from other files. It throws sql::Failure.
class FileComposer {
public:
    /// `database` has the schema and nothing else.
    explicit FileComposer(sql::Database& database) : database_(database), captures_(database) {}

    /// Returns the capture's number in the new file.
    std::size_t add(const TitledCapture& titled, Contents contents);
    /// Copies a recording with its samples and its trace. Returns the offset that is added to its capture numbers.
    Result<std::ptrdiff_t> addRecording(const sql::Database& source, std::size_t recording, Contents contents,
                                        Progress& progress);
    void setTitle(std::size_t number, std::string_view title);
    /// Adds a capture to the window's list. Call it in the list's order.
    void list(const ListedCapture& capture);

private:
    sql::Database& database_;
    CaptureWriter captures_;
    std::size_t lastNumber_ = 0;
    std::size_t recordingCount_ = 0;
};

/// Replaces the file with the one that `compose` fills, once the new file is complete.
Result<void> composeFile(OutputFile& output, const std::function<Result<void>(FileComposer&)>& compose);

/// The bytes of a capture file that holds this one capture, including the target's command line.
Result<std::string> captureFileOf(const CapturePtr& capture);

} // namespace fragscope
