#include "app/cli/record_outputs.h"

#include "engine/monitor/metrics.h"

#include <ostream>
#include <utility>

namespace fragscope::cli {

void RecordOutputs::Options::declare(Parameters& parameters) {
    file.declare(parameters, Optional, "The recording to write or replace, which others can read as it grows");
    declareContents(parameters, contents);
    parameters.text(send, {"--send", Optional, R"(Send the figures of each round over UDP, to "receive" or the window)",
                           "HOST:PORT"});
    parameters.text(metrics,
                    {"--metrics", Optional, "Keep this file current for node_exporter's textfile collector", "FILE"});
}

Result<RecordOutputs> RecordOutputs::open(const Options& options) {
    if (!options.file.path && !options.send && !options.metrics) {
        return fail(Cause::BadInput, "The recording has no output.",
                    "Give -o FILE, --send HOST:PORT or --metrics FILE.");
    }
    if (options.file.path == "-") {
        return fail(Cause::BadInput, "A recording cannot go to standard output.", "Give -o the name of a file.");
    }
    RecordOutputs outputs;
    if (options.file.path) {
        auto output = OutputFile::claim(options.file.request("record", Writing::Lasting));
        if (!output) {
            return fail(output.error());
        }
        outputs.file_ = std::make_unique<RecordingWriter>(std::move(*output), options.contents);
    }
    if (options.metrics) {
        auto output = OutputFile::claim(
            Destination{options.metrics, options.file.force}.request("record", Writing::Lasting, FileKind::Metrics));
        if (!output) {
            return fail(output.error());
        }
        outputs.metrics_ = std::make_unique<OutputFile>(std::move(*output));
    }
    if (options.send) {
        auto sender = UdpSender::open(*options.send);
        if (!sender) {
            return fail(sender.error());
        }
        outputs.sender_ = std::move(*sender);
    }
    return outputs;
}

Result<void> RecordOutputs::write(const Round& round, bool isLast, StatusLine& status) {
    const auto send = [&] { return sender_ ? sender_->send(round.sample, isLast) : Result<void>(); };
    // The metrics file is replaced in one step, so node_exporter never reads a partial file.
    const auto publish = [&] {
        return metrics_ ? metrics_->replaceText([&](std::ostream& out) { out << metricsOf(round.sample); })
                        : Result<void>();
    };
    // Write the capture file last, so that an error in another output is found before an old recording is replaced.
    auto written = tolerate(send(), sendingTrouble_, status)
                       .and_then([&] { return tolerate(publish(), metricsTrouble_, status); })
                       .and_then([&] { return file_ ? file_->append(round.sample, round.captures) : Result<void>(); });
    if (std::exchange(isFirst_, false)) {
        say(file_ ? file_->output().keptNote() : "");
        say(metrics_ ? metrics_->keptNote() : "");
    }
    return written;
}

Result<void> RecordOutputs::tolerate(const Result<void>& result, std::string& lastTrouble, StatusLine& status) const {
    if (isFirst_) {
        return result;
    }
    const std::string trouble = result ? "" : result.error().message;
    if (std::exchange(lastTrouble, trouble) != trouble && !result) {
        status.say(trouble);
    }
    return {};
}

Result<void> RecordOutputs::finish() {
    return file_ ? file_->finish() : Result<void>();
}

} // namespace fragscope::cli
