#pragma once

#include "app/cli/output.h"
#include "app/cli/status_line.h"
#include "engine/monitor/recorder.h"
#include "engine/remote/udp.h"
#include "engine/store/writer/recording_writer.h"

namespace fragscope::cli {

/// Where the rounds of `record` go: any of a file, another machine and a file of metrics.
class RecordOutputs {
public:
    struct Options {
        Destination file;
        Contents contents = Contents::LeftOut;
        std::optional<std::string> send;
        std::optional<std::string> metrics;

        void declare(Parameters& parameters);
    };

    /// Fails if the options name none.
    static Result<RecordOutputs> open(const Options& options);

    /// Only the file's failure is one after the first round. The others may pass, so they are said once.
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
