#pragma once

#include "engine/base/progress.h"
#include "engine/store/database/listed_capture.h"
#include "engine/store/output/output_file.h"
#include "engine/store/writer/capture_writer.h"

namespace fragscope {

/// Fills a new capture file with single captures and with whole recordings of other files. It throws sql::Failure.
class FileComposer {
public:
    /// `database` has the schema and nothing else.
    explicit FileComposer(sql::Database& database) : database_(database), captures_(database) {}

    /// Returns its number.
    std::size_t add(const TitledCapture& titled, Contents contents);
    /// With its figures and its trace. Returns what is added to the numbers of its captures.
    Result<std::ptrdiff_t> addRecording(const sql::Database& source, std::size_t recording, Contents contents,
                                        Progress& progress);
    void setTitle(std::size_t number, std::string_view title);
    /// In the list's order.
    void list(const ListedCapture& capture);

private:
    sql::Database& database_;
    CaptureWriter captures_;
    std::size_t lastNumber_ = 0;
    std::size_t recordingCount_ = 0;
};

/// Replaces the file with the one that `compose` fills, once that is whole.
Result<void> composeFile(OutputFile& output, const std::function<Result<void>(FileComposer&)>& compose);

/// The bytes of a file of one capture, with its arguments.
Result<std::string> captureFileOf(const CapturePtr& capture);

} // namespace fragscope
