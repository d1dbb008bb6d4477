#include "app/cli/record_outputs.h"

#include "engine/monitor/metrics.h"
#include "engine/store/files.h"

#include <utility>

namespace fragscope::cli {

std::vector<Parameter> RecordOutputs::parameters() {
    using enum Parameter::Arity;
    return {{outputOption, Optional, "The recording to write or replace, which others can read as it grows", "FILE"},
            {"--send", Optional, "Send the figures of each round over UDP, to \"receive\" or the window", "HOST:PORT"},
            {"--metrics", Optional, "Keep this file current for node_exporter's textfile collector", "FILE"}};
}

Result<RecordOutputs> RecordOutputs::open(const Arguments& arguments) {
    if (!arguments.has(outputOption) && !arguments.has("--send") && !arguments.has("--metrics")) {
        return fail(Cause::BadInput, "The recording has nowhere to go.",
                    "Give -o FILE, --send HOST:PORT or --metrics FILE.");
    }
    if (arguments.value(outputOption) == "-") {
        return fail(Cause::BadInput, "A recording cannot go to standard output.", "Give -o the name of a file.");
    }
    RecordOutputs outputs;
    outputs.metricsPath_ = arguments.value("--metrics");
    if (arguments.has(outputOption)) {
        outputs.file_ = std::make_unique<RecordingWriter>(pathFromUtf8(arguments.value(outputOption)));
    }
    if (arguments.has("--send")) {
        auto sender = UdpSender::open(arguments.value("--send"));
        if (!sender) {
            return fail(sender.error());
        }
        outputs.sender_ = std::move(*sender);
    }
    return outputs;
}

Result<void> RecordOutputs::write(const Round& round, bool isLast, StatusLine& status) {
    const auto send = [&] { return sender_ ? sender_->send(round.sample, isLast) : Result<void>(); };
    const auto publish = [&] {
        return metricsPath_.empty() ? Result<void>() : writeMetrics(pathFromUtf8(metricsPath_), round.sample);
    };
    // The file comes last, so that a mistake in the others is found before an old recording is replaced.
    auto written = tolerate(send(), sendingTrouble_, status)
                       .and_then([&] { return tolerate(publish(), metricsTrouble_, status); })
                       .and_then([&] { return file_ ? file_->append(round.sample, round.captures) : Result<void>(); });
    isFirst_ = false;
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
