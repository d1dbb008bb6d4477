#pragma once

#include "app/cli/output.h"
#include "app/cli/status_line.h"
#include "engine/monitor/recorder.h"
#include "engine/remote/udp.h"
#include "engine/store/writer/recording_writer.h"

namespace fragscope::cli {

/// The outputs of `record`: any combination of a capture file, another machine and a metrics file.
class RecordOutputs {
public:
    struct Options {
        Destination file;
        Contents contents = Contents::LeftOut;
        std::optional<std::string> send;
        std::optional<std::string> metrics;

        void declare(Parameters& parameters);
    };

    /// Fails if the options name no output.
    static Result<RecordOutputs> open(const Options& options);

    /// After the first round, only a failure of the capture file is an error. A failure of another output may be
    /// temporary, so it is printed once and recording continues.
    Result<void> write(const Round& round, bool isLast, StatusLine& status);
    Result<void> finish();

private:
    Result<void> tolerate(const Result<void>& result, std::string& lastTrouble, StatusLine& status) const;

    std::unique_ptr<RecordingWriter> file_;
    std::unique_ptr<UdpSender> sender_;
    std::unique_ptr<OutputFile> metrics_;
    bool isFirst_ = true;
    std::string sendingTrouble_;
    std::string metricsTrouble_;
};

} // namespace fragscope::cli
